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
    "awkward": "😬",
    "confused": "😕 🫤 😵 😵‍💫",
    "sorrow": "☹ 🙁 😔 😟 😿 🥀",
    "crying": "😢 😭",
    "grief": "💔",
    "disappointed": "😞 😥 😓 🤦",
    "miserable": "😣 😖 😫 😩",
    "bored": "🥱",
    "tired": "😪",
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
    """Put each emoji's word in its place, and drop the emoji that have none.

    >>> spell_emoji("new bike 🚲❤").split()
    ['new', 'bike', 'love']
    """
    return EMOJI.sub(lambda found: f" {emoji_word(found[0]) or ''} ", text)
