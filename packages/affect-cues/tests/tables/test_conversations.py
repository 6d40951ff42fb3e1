import pandas as pd
import pytest
from affect_cues import MOST_TURNS, InputError, Posts, read_posts, with_turns
from affect_cues.runs.ray_data import _pack, _unpack
from hypothesis import given, settings
from hypothesis import strategies as st


def earlier(turns):
    return [turn and [post["text"] for post in turn.earlier] for turn in turns]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    names=st.lists(st.sampled_from(["a", "a", "b", ""]), min_size=1, max_size=30),
    size=st.integers(1, 9),
)
def test_each_post_gets_the_last_turns_of_its_conversation(tmp_path_factory, names, size):
    texts, path = [f"post {n}" for n in range(len(names))], tmp_path_factory.mktemp("t") / "t.csv"
    pd.DataFrame({"text": texts, "thread": names}).to_csv(path, index=False)
    expected = [
        [texts[m] for m in range(n) if names[m] == name][-MOST_TURNS:] if name else None
        for n, name in enumerate(names)
    ]
    posts = Posts.join(read_posts(path, chunk_size=size, conversation_column="thread"))
    assert earlier(posts.inputs["conversation"]) == expected
    assert earlier(with_turns({"text": texts, "conversation": names})["conversation"]) == expected


def test_a_conversation_alone_is_no_post(tmp_path):
    (path := tmp_path / "t.csv").write_text("body,conversation\nhi,1\n")
    with pytest.raises(InputError, match="--text-column"):
        read_posts(path, conversation_column="conversation")
    with pytest.raises(InputError, match="--conversation-column"):
        read_posts(path, text_column="body", conversation_column="thread")


def test_earlier_turns_reach_a_cluster_whole():
    inputs = with_turns(
        {"text": ["a", "b"], "image": [(b"x", "y.png"), None], "conversation": [1, 1]}
    )
    turn = _unpack(_pack(Posts(pd.DataFrame(), inputs, None, [1, 2]))).inputs["conversation"][1]
    assert turn.earlier == ({"text": "a", "image": (b"x", "y.png")},)
