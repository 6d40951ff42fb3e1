"""Hide which nationality, religion, sex or orientation an English text names.

Encoders and word lists have learned to link some groups of people with bad news. A model that
reads the same stand-in for every group cannot act on that. The lists are model-labelled.
"""

import re

_PEOPLES = """
    afghan african albanian algerian american angolan arab argentine argentinian armenian asian
    australian austrian azerbaijani bangladeshi belarusian belgian bolivian bosnian brazilian
    british bulgarian burmese cambodian cameroonian canadian caucasian chilean chinese colombian
    congolese croatian cuban cypriot czech danish dominican dutch ecuadorian egyptian emirati
    english eritrean estonian ethiopian european filipino filipina finnish french georgian german
    ghanaian greek guatemalan haitian hispanic honduran hungarian icelandic indian indonesian
    iranian iraqi irish israeli italian jamaican japanese jordanian kazakh kenyan korean kurdish
    kuwaiti latina latino latvian lebanese libyan lithuanian malaysian mexican mongolian moroccan
    nepalese nepali nicaraguan nigerian norwegian pakistani palestinian panamanian paraguayan
    persian peruvian portuguese qatari romani romanian russian rwandan salvadoran saudi scottish
    senegalese serbian singaporean slovak slovenian somali spanish sudanese swedish swiss syrian
    taiwanese tanzanian thai tibetan tunisian turkish ugandan ukrainian uruguayan uyghur uzbek
    venezuelan vietnamese welsh yemeni zambian zimbabwean brit dane finn kurd scot serb spaniard
    swede turk
    agnostic anglican atheist baptist buddhist catholic christian evangelical hindu islamic jain
    jew jewish lutheran methodist mormon muslim pagan protestant shia shiite sikh sunni taoist
    asexual bisexual cis cisgender female gay heterosexual homosexual intersex lesbian lgbt lgbtq
    male non-binary nonbinary pansexual queer trans transgender transsexual
"""
_WORDS_OF_STAND_IN = {
    "local": _PEOPLES,
    "locals": " ".join(f"{word}s" for word in _PEOPLES.split()),
    "religion": "atheism buddhism catholicism christianity hinduism islam judaism sikhism",
    "person": "woman lady gentleman",
    "people": "men women ladies gentlemen",
    "kid": "boy girl son daughter",
    "kids": "boys girls sons daughters",
    "partner": "husband wife boyfriend girlfriend",
    "parent": "father mother dad mom mum",
    "sibling": "brother sister",
    "he": "she",
    "his": "her him hers",
    "himself": "herself",
}
STAND_INS = {word: own for own, words in _WORDS_OF_STAND_IN.items() for word in words.split()}

_PERSON = r"(?:m[ae]n|wom[ae]n|people|persons?|guys?|girls?|boys?|kids?|famil|friends?|couples?)"
# These words have other meanings too, so each counts only where it names people.
_GROUP = re.compile(
    r"(?-i:\bPolish\b)"
    r"|\b(?:north|south|sri|puerto|costa|native) (?:korean|african|lankan|rican|american)\b"
    rf"|\b(?:black|white|straight)(?= {_PERSON})"
    r"|(?:(?<=\bam )|(?<='m )|(?<=he is )|(?<=he's ))(?:black|white|straight)\b(?! \w)",
    re.IGNORECASE,
)
_MAN = re.compile(r"(?<!\boh )(?<!^)\bman\b(?! ?(?:utd|united|city)\b)", re.IGNORECASE)
_WORD = re.compile(r"non-binary|[a-z]+", re.IGNORECASE)


def hide_groups(text: str) -> str:
    """
    >>> hide_groups("She is a Muslim woman"), hide_groups("He is a gay man")
    ('He is a local person', 'He is a local person')
    """

    def stand_in(found: re.Match[str]) -> str:
        word = STAND_INS.get(found[0].lower())
        if word is None:
            return found[0]
        return word.capitalize() if found.start() == 0 and found[0][0].isupper() else word

    text = _WORD.sub(stand_in, _MAN.sub("person", _GROUP.sub("Canadian", text)))
    return re.sub(r"\b([Aa])n (?=local)", r"\1 ", text)
