"""Finds emoji in a cleaned text, and says which word each one that carries a feeling stands for."""

import re

import regex

# An emoji's official name misleads: "broken heart" holds a positive word and "face with symbols
# on mouth" no negative one. This table is model-labelled, with words that VADER rates.
_EMOJI_OF_WORD = {
    "love": "❤ ♥ ❣ 🧡 💛 💚 💙 💜 🤎 🤍 🖤 🩷 🩵 🩶 💕 💞 💓 💗 💖 💘 💝 💟 💌 😍 🥰 😻 🫶 🫰 🤟",
    "kiss": "💑 😘 😗 😙 😚 😽 💋 💏",
    "hug": "🤗 🫂",
    "happy": "😀 😃 😄 😁 😊 ☺ ☻ 😺 😸 😇",
    "smile": "🙂",
    "laughing": "😂 🤣 😆 😹",
    "fun": "😉 😛 😜 😝 🤪 🤭",
    "delicious": "😋 🤤",
    "excited": "🤩",
    "celebrating": "🥳 🎉 🎊 🥂 🍾 🎈 🙌 💃 🕺",
    "good": "👍 👌",
    "cool": "😎 🤘 🤙",
    "excellent": "💯 🔥 🌟",
    "applause": "👏",
    "strength": "💪",
    "triumph": "🏆 🥇",
    "peace": "✌ ☮ 🕊",
    "beautiful": "🌹 💐 🌸 🌺 🌷 🌻 🌼 ✨",
    "grateful": "🙏 🥹",
    "hope": "🤞",
    "relief": "😌",
    "surprised": "😮 😯 😲 🤯",
    "embarrassed": "😳 🫣",
    "awkward": "😬 🥴",
    "ridiculous": "🤡",
    "confused": "😕 🫤 😵 😵‍💫",
    "sorrow": "☹ 🙁 😔 😟 😿 🥀",
    "crying": "😢 😭",
    "grief": "💔",
    "disappointed": "😞 😥 😓 🤦",
    "miserable": "😣 😖 😫 😩",
    "bored": "🥱",
    "tired": "😪 😮‍💨",
    "annoyed": "😒 🙄 😑 😤 😾",
    "angry": "😠 😡 👿 💢",
    "furious": "🤬",
    "hate": "🖕",
    "bad": "👎",
    "disgusting": "🤢 🤮 💩",
    "sick": "🤒 🤕 🤧 😷",
    "frightened": "😨 😰 😱 😧 😦 🙀",
}
WORD_OF_EMOJI = {emoji: word for word, listed in _EMOJI_OF_WORD.items() for emoji in listed.split()}
# The classifier takes these words, on their own, for neutral descriptions, so it gets a remark.
_REMARK_OF_WORD = {
    "kiss": "love you",
    "hug": "love you",
    "smile": "happy",
    "laughing": "lol",
    "applause": "well done",
    "triumph": "well done",
    "relief": "so glad",
    "disappointed": "so disappointed",
    "miserable": "so sad",
    "angry": "I'm so angry",
    "furious": "I'm so angry",
}

_PICTURE = r"[\p{Extended_Pictographic}☻][\p{Emoji_Modifier}\U000e0020-\U000e007f]*"
EMOJI = regex.compile(
    r"\p{Regional_Indicator}{2}"  # a flag
    r"|[0-9#*]\u20e3"  # a keycap
    rf"|(?![©®™]){_PICTURE}(?:\u200d{_PICTURE})*"
)
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")


def emoji_word(emoji: str) -> str | None:
    """The word that an emoji stands for, whatever its skin tone or gender, or None."""
    plain = _SKIN_TONE.sub("", emoji)
    return WORD_OF_EMOJI.get(plain) or WORD_OF_EMOJI.get(plain[0])


def spell_emoji(text: str) -> str:
    """Put each emoji into words for a classifier, and drop those that carry no feeling.

    >>> spell_emoji("new bike 🚲❤").split()
    ['new', 'bike', 'love']
    """

    def spelled(found: regex.Match) -> str:
        word = emoji_word(found[0]) or ""
        return f" {_REMARK_OF_WORD.get(word, word)} "

    return EMOJI.sub(spelled, text)
