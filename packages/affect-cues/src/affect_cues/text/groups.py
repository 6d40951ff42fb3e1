"""Names of groups of people, which are no emotion words whatever a lexicon's raters felt.

The list is model-labelled. It has the names that the lexicons rate, and their near relatives.
"""

_NAMES = """
    black white brown ethnic indigenous native tribe gypsy minority alien foreigner immigrant
    immigration migrant refugee asylum
    gay lesbian lesbianism homosexual homosexuality bisexual queer straight transgender feminist
    atheist catholic christian protestant jew jewish muslim pagan church mosque synagogue monk nun
    priest
    boy girl man woman lady gentleman child young youth elderly veteran
    aunt uncle brother sister daughter son father mother mum grandfather grandmother widow orphan
    blind deaf disability disabled handicap autism autistic schizophrenia homeless
"""
GROUP_NAMES = frozenset(_NAMES.split())
