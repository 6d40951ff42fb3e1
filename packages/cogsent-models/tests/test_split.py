import numpy as np
from cogsent_models import duplicate_groups, hold_out
from hypothesis import given, settings
from hypothesis import strategies as st


def test_an_equal_text_or_picture_joins_posts():
    others = [str(number) for number in range(40)]
    groups = duplicate_groups(["a", "a", "b", "", "", *others], ["x", "y", "y", "", "", *others])
    assert groups[0] == groups[1] == groups[2]
    assert len(set(groups)) == 43


def test_a_stock_picture_joins_only_posts_with_the_same_text():
    groups = duplicate_groups(["a", "a", "b", "c", "d"], ["logo"] * 5)
    assert groups.tolist() == [0, 0, 1, 2, 3]


def test_a_stock_picture_leaves_repeated_texts_joined():
    texts = [str(number // 2) for number in range(100)]
    pictures = ["logo" if number % 5 == 0 else f"p{number}" for number in range(100)]
    assert duplicate_groups(texts, pictures).tolist() == [number // 2 for number in range(100)]


def test_a_chain_of_shared_pictures_is_cut_and_its_texts_stay_joined():
    texts, pictures = ([str((number + shift) // 2) for number in range(100)] for shift in (0, 1))
    assert duplicate_groups(texts, pictures).tolist() == [number // 2 for number in range(100)]


def test_classes_keep_their_shares():
    labels = np.repeat(["a", "b", "c", "d"], [100, 50, 2, 1])
    held = hold_out(labels, np.arange(153), 0.1, seed=0)
    assert [held[labels == name].sum() for name in "abcd"] == [10, 5, 1, 0]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 20)), min_size=1), st.integers(0, 9))
def test_no_group_is_cut_and_no_class_is_lost(posts, seed):
    labels, groups = np.array(posts).T
    held = hold_out(labels, groups, 0.3, seed)
    assert not set(groups[held]) & set(groups[~held])
    assert set(labels[~held]) == set(labels)
    assert (held == hold_out(labels, groups, 0.3, seed)).all()
