"""Files in the layouts that platforms export."""

import bz2
import gzip
import json
import lzma
import zipfile

import pandas as pd
import pytest
from affect_cues import InputError, TableWriter, count_posts, read_posts
from affect_cues.tables import json_cursor
from affect_cues.tables.compression import zstd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

TEXTS = ["what a lovely day", "the queue was awful"]
POSTS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
ADDRESS = "https://cdn.example/img/feed_fullsize/b1@jpeg"


@pytest.fixture
def save(tmp_path):
    def save(content, name="posts.json"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path

    return save


def read(path, **options):
    (posts,) = read_posts(path, **options)
    return posts


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        list(read_posts(path, **options))
    return str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        POSTS,
        TEXTS,
        {"name": "chat", "people": [{"name": "a"}] * 5, "messages": POSTS, "next": None},
        {"data": {"children": POSTS}},
        "\n".join(map(json.dumps, POSTS)),
        f"window.YTD.tweets.part0 = {json.dumps(POSTS)};",
        json.dumps([post | {"likes": float("nan")} for post in POSTS]),
    ],
)
def test_json_wherever_the_list_stands(save, content):
    assert read(save(content)).texts == TEXTS


def test_an_x_archive_with_its_own_pictures(save):
    media = [{"media_url_https": f"https://pbs.example/media/{n}.jpg"} for n in ("A-1", "B")]
    tags = {"hashtags": [{"text": "tag"}]}
    tweets = [{"tweet": {"full_text": text, "entities": tags}} for text in TEXTS]
    tweets[1]["tweet"]["extended_entities"] = {"media": media}
    path, kept = save(f"window.YTD.tweets.part0 = {json.dumps(tweets)}", "tweets.js"), "17-A-1.jpg"
    kept, pictures = (
        save("", f"tweets_media/{kept}"),
        "tweet.extended_entities.media.media_url_https",
    )
    assert refusal(path).endswith(f"Try --text-column tweet.full_text --image-column {pictures}")
    posts = read(path, text_column="tweet.full_text", image_column=pictures)
    assert posts.texts == TEXTS
    assert posts.images == [None, (str(kept), media[1]["media_url_https"])]


def test_a_bluesky_feed(save):
    author = {
        "avatar": "https://cdn.example/a@jpeg",
        "description": "I post about very many things",
    }
    embed = {"images": [{"thumb": f"{ADDRESS}?small", "fullsize": ADDRESS, "alt": "a big red bus"}]}
    feed = [{"post": {"author": author, "record": {"text": t}, "embed": embed}} for t in TEXTS]
    path = save({"feed": feed, "cursor": "x"})
    options = "--text-column post.record.text --image-column post.embed.images.fullsize"
    assert refusal(path).endswith(options)
    posts = read(path, text_column="post.record.text", image_column="post.embed.images")
    assert (posts.texts, posts.images) == (TEXTS, [ADDRESS] * 2)


def test_a_qualtrics_survey_without_its_rows_of_questions_and_ids(save):
    lines = [
        "ResponseId,Q1",
        "Response ID,How was your stay?",
        '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1_TEXT""}"',
        *(f"R_{number},{text}" for number, text in enumerate(TEXTS)),
    ]
    assert read(save("\n".join(lines), "survey.csv"), text_column="Q1").texts == TEXTS


@pytest.mark.parametrize("columns", [["data.title", "data.selftext"], "data.title,data.selftext"])
def test_a_reddit_listing_with_title_and_body(save, columns):
    children = [
        {"kind": "t3", "data": {"title": "Help me", "selftext": t}} for t in ("it broke", "")
    ]
    path = save({"kind": "Listing", "data": {"after": None, "children": children}})
    assert read(path, text_column=columns).texts == ["Help me\n\nit broke", "Help me"]
    assert "Try --text-column data.title,data.selftext" in refusal(path)
    assert "no column 'data.bdoy'" in refusal(path, text_column="data.title,data.bdoy")
    assert "no column 'data.titel'" in refusal(path, text_column=["data.titel", "data.selftext"])


@pytest.mark.parametrize("start", ["", "/bucket"])
def test_a_mastodon_outbox_with_a_boost(save, start):
    picture = save("", "media_attachments/files/1.png")
    note = {
        "content": "<p>so good</p>",
        "attachment": [{"url": f"{start}/media_attachments/files/1.png"}],
    }
    items = [
        {"type": "Create", "object": note},
        {"type": "Announce", "object": "https://a.example"},
    ]
    path = save({"@context": ["a", {"b": "c"}], "orderedItems": items})
    assert "--text-column object.content --image-column object.attachment.url" in refusal(path)
    posts = read(path, text_column="object.content", image_column="object.attachment.url")
    assert (posts.texts, posts.images) == (["<p>so good</p>", ""], [str(picture), None])


def test_instagram_has_a_caption_in_one_of_two_places(save, tmp_path):
    a, b = (str(save("", f"media/{name}.jpg")) for name in "ab")
    one, two = ({"uri": f"media/{n}.jpg", "title": "", "creation_timestamp": 5} for n in "ab")
    path = save(
        [{"media": [one | {"title": "one"}]}, {"title": "two", "media": [one, two]}], "x/p.json"
    )
    options = {"image_column": "media.uri", "picture_folder": tmp_path}
    posts = read(path, text_column=["title", "media.title"], **options)
    assert (posts.texts, posts.images) == (["one", "two"], [a, (a, b)])
    assert posts.column("media.0.creation_timestamp", "") == ["5", "5"]


def test_all_of_a_telegram_account(save):
    pieces = ["so ", {"type": "bold", "text": "good"}]
    chats = [{"name": "a", "messages": [{"text": pieces}]}, {"messages": POSTS}, {"name": "c"}]
    path = save({"chats": {"list": chats}})
    assert refusal(path).endswith("Try --posts-key chats.list.messages --text-column text")
    posts = read(path, posts_key="chats.list.messages")
    assert (posts.texts, posts.table["text"][0]) == (["so good", *TEXTS], pieces)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "list"])
def test_a_table_as_one_object_is_not_taken_for_one_post(save, orient):
    table = pd.DataFrame(POSTS)
    content = table.to_dict("list") if orient == "list" else table.to_json(orient=orient)
    assert 'orient="records"' in refusal(save(content))
    assert read(save(POSTS[0])).texts == TEXTS[:1]


def test_two_lists_of_posts_need_a_choice(save):
    path = save({"data": POSTS, "includes": {"tweets": POSTS[:1]}})
    assert "--posts-key data or --posts-key includes.tweets" in refusal(path)
    assert read(path, posts_key="includes.tweets").texts == TEXTS[:1]
    assert "no posts under the key 'dat'" in refusal(path, posts_key="dat")
    pages = save(f"{json.dumps({'data': POSTS})}\n" * 2, "pages.jsonl")
    assert read(pages, posts_key="data").texts == TEXTS * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": "b', "line 2 is not JSON"),
        ('[{"text": "a"}\n', "is not JSON"),
        ('[[1, "a"]]', "post 1 is neither"),
        ("[]", "no posts"),
        ("[" * 100_000, "nested too deeply"),
        ('[{"text": {"en": "so very good"}}]', "Try --text-column text.en"),
    ],
)
def test_json_refusals(save, content, message):
    assert message in refusal(save(content))


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(st.text(), st.integers() | st.floats(-1e9, 1e9) | st.none()), min_size=1),
    st.integers(40, 200),
    st.sampled_from([None, 2]),
)
def test_json_is_the_same_wherever_a_block_ends(save, monkeypatch, rows, block, indent):
    monkeypatch.setattr(json_cursor, "BLOCK", block)
    posts = [{"id": 1, "words": text, "n": number} for text, number in rows]
    path = save(json.dumps({"count": 10**70, "posts": posts}, indent=indent))
    assert read(path, text_column="words").table.to_dict("records") == posts


@pytest.mark.parametrize("extension", [".csv", ".json", ".jsonl", ".parquet", ".xlsx"])
@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz", ".zst", ".zip"])
def test_every_format_compressed(tmp_path, extension, packing):
    plain, packed = tmp_path / f"a{extension}", tmp_path / f"a{extension}{packing}"
    with TableWriter(plain) as writer:
        writer.write(pd.DataFrame({"text": TEXTS}), pd.DataFrame({"n": [1, 2]}))
    if packing == ".zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(plain, plain.name)
            archive.writestr("__MACOSX/._a", "")
    else:
        module = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}[packing]
        packed.write_bytes(module.compress(plain.read_bytes()))
    assert (read(packed).texts, count_posts(packed)) == (TEXTS, 2)
    for damaged in (packed.read_bytes()[:-12], b"text\nhi\n" * 9):
        packed.write_bytes(damaged)
        assert "damaged, cut short" in refusal(packed)


def test_a_table_with_no_header(save):
    path = save('"4","10","jo","I love it, a lot"\n"0","11","al","not for me"\n', "a.csv")
    assert refusal(path).endswith("--no-header --text-column 4")
    posts = read(path, header=False, text_column="4", label_column="1")
    assert (posts.texts[0], posts.labels, posts.rows) == ("I love it, a lot", ["4", "0"], [1, 2])
    dated = save('0,Mon Apr 06,"I hate this, really"\n4,Mon Apr 06,I love this\n', "b.csv")
    assert refusal(dated).endswith("--no-header --text-column 3")
    lines = save("well, not so bad\nawful day\ntext\n", "a.txt")
    assert "--no-header" in refusal(lines)
    assert read(lines, header=False).texts == ["well, not so bad", "awful day", "text"]
    assert (
        read(save("1\ta, b\n2\tc, d\n", "a.tsv"), header=False, text_column="2").texts[0] == "a, b"
    )


def test_a_path_is_followed_in_a_results_file_too(save, tmp_path):
    posts = read(save([{"tweet": {"text": text}} for text in TEXTS]), text_column="tweet.text")
    with TableWriter(tmp_path / "out.csv") as writer:
        writer.write(posts.table, pd.DataFrame({"n": [1, 2]}))
    assert read(tmp_path / "out.csv", text_column="tweet.text").texts == TEXTS
