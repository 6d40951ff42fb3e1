import pytest
from affect_cues import clean_text, read_text
from hypothesis import given, settings
from hypothesis import strategies as st

MASTODON = (
    '<p><span class="h-card" translate="no"><a href="https://m.example/@jo" class="u-url mention">'
    '@<span>jo</span></a></span> I don&#39;t</p><p>like<br />it <a href="https://m.example/tags/a"'
    ' class="mention hashtag" rel="tag">#<span>BadDay</span></a> <a href="https://a.example/love">'
    '<span class="invisible">https://</span><span class="ellipsis">a.example/lo</span><span'
    ' class="invisible">ve</span></a></p>'
)


@pytest.mark.parametrize(
    ("exported", "typed"),
    [
        ("It isnâ€™t good", "It isn't good"),
        ("I\xe2\x80\x99m sad \xf0\x9f\x98\xa1", "I'm sad 😡"),
        ("trÃ¨s bon 😊", "très bon 😊"),
        (MASTODON, "I don't like it Bad Day"),
        ("&lt;p&gt;so &lt;b&gt;good&lt;/b&gt;&lt;/p&gt;", "so good"),
        ("@jo@hachy.example thanks", "thanks"),
        ("**not** _very_ ~~bad~~ `good` ***at* all**", "not very bad good at all"),
        (
            "# Title\n> quoted\n* one\n- two\n>!spoiled!< ||too||",
            "Title quoted one two spoiled too",
        ),
        ("see [this mess](https://a.example/great_(day)) ![a cat](cat.png)", "see this mess"),
        (r"snake\_case \*sigh\*", "snake_case sigh"),
        (r"https://t.co/a\n\nI\nlove\r\nit", "I love it"),
        (r"Update:\n\nno\u002c sad \ud83d\ude21", "Update: no, sad 😡"),
        ("ɪ ʟᴏᴠᴇ ᴛʜɪꜱ ǫᴜɪᴇᴛ ᴄᴀғᴇ", "I love this quiet cafe"),
        ("I̲ ̲l̲o̲v̲e̲ b̶a̶d̶", "I love bad"),
        ("A real title\n[removed]", "A real title"),
        ("see you \u200e<This message was edited>", "see you"),
    ],
)
def test_exports_give_the_typed_words(exported, typed):
    assert clean_text(exported) == typed


@pytest.mark.parametrize(
    "text",
    [
        "I <3 you, a<b and c>d <sarcasm>",
        "f**k this sh*t, 5* and 2*3*4",
        "^_^ -_- *_* >:( >.<",
        r"it is in C:\new\notes",
        "they [deleted] my post",
        "[sic] (really)",
        "Ăn cơm, não é ruim, Ñandú, қазақ ғой",
        "- 5 degrees",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "cell",
    [
        *("[deleted]", "[removed]", "[ Removed by Reddit ]", "[deleted by user]\n[removed]"),
        *("<Media omitted>", "\u200eimage omitted", "This message was deleted.", "&#x200B;"),
        *("![gif](giphy|abc123)", "<p></p>", "IMG-1.jpg (file attached)"),
    ],
)
def test_placeholders_are_no_text(cell):
    assert read_text(cell).status == "no text"


def test_telegrams_pieces_are_joined():
    assert read_text(["un", {"type": "bold", "text": "happy"}, " day"]).plain == "unhappy day"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["isn’t", "café", "😡", "❤️", "плохо", "最悪", "good"]), min_size=2))
def test_metas_garbling_is_undone(words):
    text = " ".join(words)
    assert clean_text(text.encode().decode("latin-1")) == clean_text(text)
