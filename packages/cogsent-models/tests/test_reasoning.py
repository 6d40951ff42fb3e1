import clingo
import pytest
from affect_cues import InputError
from cogsent_layers import Hourglass
from cogsent_models.reasoning.mining import Implication, Seen, mine
from cogsent_models.reasoning.places import Places, levels
from cogsent_models.reasoning.program import FIXED, read_rules
from cogsent_models.reasoning.reasoner import Reasoner, Vocabulary
from cogsent_models.results.feelings import DIMENSIONS
from hypothesis import given, settings
from hypothesis import strategies as st

EKMAN = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
OWN = """
mix(contempt, annoyance, dislike).
excluded(joy) :- shows(voice, anger).  % An angry voice rules out joy.
alarmed :- shows(_, fear), not feels(joy).
decided(fear) :- alarmed, shows(voice, surprise).
"""


def reasoner_of(own="", classes=EKMAN, learned=()):
    vocabulary = Vocabulary({"posts": classes}, ["text", "voice"], own)
    rules = [Implication(numbers(vocabulary, *facts), *rest) for facts, *rest in learned]
    return Reasoner(vocabulary, rules)


def numbers(vocabulary, *facts):
    return tuple(sorted(list(map(str, vocabulary.facts)).index(own) for own in facts))


def feeling(strongest, *others):
    return f"strongest({strongest})", *(f"feels({own})" for own in (strongest, *others))


def test_the_rules_and_the_layer_have_the_same_levels():
    assert tuple(Hourglass.LEVELS) == DIMENSIONS
    assert list(levels()) == [name for own in Hourglass.LEVELS.values() for name in own]


@pytest.mark.parametrize(
    ("facts", "emotion", "conclusion"),
    [
        ((), "neutral", "neutral"),
        (feeling("annoyance"), "annoyance", "anger"),
        (feeling("terror", "annoyance"), "terror", "fear"),
        (feeling("eagerness"), "eagerness", "joy"),
        (feeling("ecstasy", "pleasantness"), "love", "joy"),
        (feeling("joy", "acceptance"), "joy", "joy"),
        (feeling("joy", "delight", "calmness"), "pride", "joy"),
        (feeling("loathing", "rage"), "hatred", "anger"),
        (feeling("grief", "anger", "fear", "acceptance"), "jealousy", "anger"),
    ],
)
def test_the_fixed_rules_worked_out_on_paper(facts, emotion, conclusion):
    reasoner = reasoner_of()
    held = numbers(reasoner.vocabulary, *facts)
    assert (reasoner.answer(held).emotion, reasoner.conclusion(held, "posts")) == (
        emotion,
        conclusion,
    )


def test_a_proof_has_only_what_leads_to_its_conclusion():
    reasoner = reasoner_of()
    held = numbers(
        reasoner.vocabulary, *feeling("ecstasy", "pleasantness", "anxiety"), "shows(text,fear)"
    )
    used, steps = reasoner.derive(held, "posts")
    assert used == numbers(reasoner.vocabulary, "feels(ecstasy)", "feels(pleasantness)")
    assert [own.words for own in steps if own.words] == [
        "Ecstasy includes joy.",
        "Joy and pleasantness together are love.",
        "Love counts as joy.",
    ]


def test_a_learned_rule_beats_the_fixed_ones_and_a_users_rule_beats_both():
    reasoner = reasoner_of(OWN, learned=[(["shows(voice,surprise)"], 6, 18, 20)])

    def proof(*facts):
        held = numbers(reasoner.vocabulary, *facts)
        words = [own.words for own in reasoner.derive(held, "posts")[1] if own.words]
        return reasoner.conclusion(held, "posts"), words[-1:]

    assert proof("shows(voice,surprise)") == (
        "surprise",
        ["Of 20 training posts in which the voice alone shows surprise, 90% were surprise."],
    )
    assert proof("shows(voice,surprise)", "shows(text,fear)")[0] == "fear"
    assert proof(*feeling("joy"), "shows(voice,anger)") == (None, [])
    assert proof(*feeling("dislike", "annoyance")) == ("anger", ["Contempt counts as anger."])


LEARNED = [(["shows(text,surprise)"], 6, 8, 10), (["feels(joy)", "shows(voice,fear)"], 2, 7, 10)]
BUSY = reasoner_of(OWN, learned=LEARNED)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    steps=st.tuples(*[st.sampled_from([None, None, *own]) for own in Hourglass.LEVELS.values()]),
    shown=st.sets(
        st.tuples(st.sampled_from(["text", "voice"]), st.sampled_from(EKMAN)), max_size=3
    ),
)
def test_a_proofs_facts_alone_give_its_conclusion_in_a_solver_of_its_own(steps, shown):
    felt = [own for own in steps if own]
    facts = [*(feeling(*felt) if felt else ()), *("shows({},{})".format(*own) for own in shown)]
    held = numbers(BUSY.vocabulary, *facts)
    (used, taken), conclusion = BUSY.derive(held, "posts"), BUSY.conclusion(held, "posts")
    stated = [*BUSY.vocabulary.background, *(BUSY.vocabulary.facts[n] for n in used)]
    control, atoms = clingo.Control(["--warn=none"]), set()
    control.add(FIXED + BUSY.text + OWN + "".join(f"{own}." for own in stated))
    control.ground()
    control.solve(on_model=lambda model: atoms.update(map(str, model.symbols(atoms=True))))
    answers = {own for own in atoms if own.startswith("answer(")}
    assert answers == {f"answer(posts,{conclusion})"} if conclusion else len(answers) != 1
    known = {*map(str, stated), *(own for own in atoms if own.startswith(("level(", "mix(")))}
    for step in taken:
        assert {*step.premises} <= known
        known.add(step.conclusion)
    assert answers <= known or conclusion is None


def test_a_variable_may_have_a_prime_and_a_contradiction_is_named():
    reasoner = reasoner_of("decided(fear) :- feels(E'), E' != joy.")
    held = numbers(reasoner.vocabulary, *feeling("anger"))
    assert reasoner.derive(held, "posts")[0] == numbers(reasoner.vocabulary, "feels(anger)")
    with pytest.raises(InputError, match="contradict themselves"):
        reasoner_of("excluded(joy) :- feels(anger), not excluded(joy).").answer(held)


def test_classes_find_their_places():
    places = Places(
        {"acted": ("calm", "happy", "angry", "bored"), "stars": ("negative", "positive")}
    )
    assert places.family("acted", "angry")[:3] == ["annoyance", "anger", "rage"]
    assert [places.meanings["acted"].get(own) for own in ("bliss", "delight", "fear")] == [
        "calm",
        "happy",
        None,
    ]
    assert places.meanings["stars"] == {"negative": "negative", "positive": "positive"}
    assert [places.sign("acted", own) for own in ("calm", "angry", "bored")] == [1, -1, 0]
    assert not Places({"stars": ("1", "2", "3")}).has_polarity


def test_a_class_is_a_name_whatever_it_holds():
    odd = ('x"). answer(posts,a). %', "not", "Ärger", "#include <a>", "b\\")
    vocabulary = Vocabulary({"my table": odd}, ["text"])
    first = len(vocabulary.facts) - len(odd)
    reasoner = Reasoner(vocabulary, [Implication((first + n,), n, 9, 10) for n in range(len(odd))])
    assert tuple(reasoner.conclusion((first + n,), "my table") for n in range(len(odd))) == odd
    assert reasoner.derive((first + 2,), "my table")[1][0].words.endswith("90% were Ärger.")


def test_mining_worked_out_on_paper():
    posts = [Seen((1, 2), 0, 0)] * 30  # the fixed rules are right, so nothing is needed
    posts += [Seen((1, 3), 1, 0)] * 18 + [Seen((1, 3), 0, 0)] * 2
    posts += [Seen((4,), 2, -1)] * 10 + [Seen((4,), 1, -1)] * 10  # not precise
    posts += [Seen((5,), 2, -1)] * 9  # too few
    assert mine(posts) == [Implication((3,), 1, 18, 20)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.\ndecided(joy) :- feels(joy)", "fault in line [23]: syntax error"),
        ("\ndecided(X) :- not feels(X).", "fault in line 2: unsafe variables"),
        ("a.\n\n{ decided(joy) }.", "Line 3 of the rules is neither"),
        (":- feels(joy).", "Line 1 of the rules is neither"),
        ('#include "other.lp".', "may not use #include"),
        ("#script (python)\nprint(1)\n#end.", "may not use #script"),
        ("decided(“joy”).", "'“' in line 1"),
        ("a. " * 40_000, "limit of 100,000"),
        ("%* note *% excluded(joy).", r"Line 1 of the rules has %\*"),
        ("-excluded(joy) :- feels(anger).", "a minus before an atom"),
    ],
    ids=range(10),
)
def test_bad_rules_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read_rules(text, "own")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("excluded(happy) :- feels(joy).", "happy in excluded"),
        ("decided(joy) :- not shows(picture, _).", "picture in shows"),
        ("decided(joy) :- feel(joy).", "Nothing gives feel/1"),
        ("exclude(joy) :- feels(joy).", "Nothing uses exclude/1"),
        ("mix(spite, anger).", "Nothing uses mix/2"),
        ("mix(spite, anger, hate).", "hate in mix"),
    ],
)
def test_a_misspelled_name_is_refused(text, name):
    with pytest.raises(InputError, match=name):
        reasoner_of(text)
