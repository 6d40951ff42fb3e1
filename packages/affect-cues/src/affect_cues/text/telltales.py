"""Short word lists for what the language model cannot tell. They are model-labelled."""

# The model does not know Hindi in Latin letters. These are its commonest words.
_HINDI = """
    aaj aap aapka aapke aapko aata aaya aaye ab abhi accha acchi acha achha achi agar aisa aise aisi
    apka apko apna apne apni aur baad baap baar baat bacche bachpan badhiya bahut bakwas bata bekar
    bhai bhaijaan bhi bilkul bohot bohut chahiye chal dekh dekha dekhne dekho desh dete dil diya
    duniya ek gaya gaye gayi ghar ghatiya gya gye gyi hai hain hamare hoga hogi hona hota hote hoti
    hu hua hum iska isko itna itni jaan jab jaise jao jata jaye jayega ji ka kaam kab kabhi kaha
    kahan kaise kal kar karna karne karo karta karte ke kharab khud khush ki kisi kitna kitne kiya
    ko koi kr krne krta krte kuch kya kyu kyun laga lagta lekin liya liye maa maine matlab mein mera
    mere meri mujhe naam nahi nahin nai nhi pasand pata pe pehle phir pyaar pyar raha rahe rahi rha
    rhe rhi saal saath sab sabse sahi sakta sath sirf soch tak tera tere teri tha thi thik toh tujhe
    tum tumhe uska uske waala wala wale wali wo woh yaad yaar yar ye yeh zindagi
"""
# English words that are as common in another language, and so are no sign of English.
_SHARED = """
    am an as bin chef come da dare de die do dove du el em en er es genial gut hat horrible il im in
    la le ma male man me mi no non normal on se sera so son super tan te terrible ti van via war was
"""
# English slang that the word list lacks.
_SLANG = """
    bae bestie bro bruh bussin cray cuz deadass dope dunno fam finna highkey idc idk ikr imma imo
    istg lemme lil lowkey ngl omfg omg oof sheesh tbh tho welp wyd yas yeet yikes yolo yum yup
"""
# Frequent in short remarks, where one or two words give the model too little to go on.
_TELLTALES = {
    "de": "danke das echt furchtbar geil klasse leider schade scheisse scheiße schön wunderbar",
    "es": """
        amo asco buena buenísimo bueno encanta encantó excelente feliz funciona gracias malísimo
        malo mierda odio pésimo quiero sirve
    """,
    "fr": """
        c'est déçu dommage génial j'adore j'aime magnifique mauvais merci merde nul parfait tres
    """,
    "it": "bellissima bellissimo buonissimo buono brutto grazie orribile ottima schifo",
    "pt": "adorei amei gostei horrível lixo não obrigada obrigado odeio ótima ótimo péssimo ruim",
}

HINDI = frozenset(_HINDI.split())
SHARED = frozenset(_SHARED.split())
SLANG = frozenset(_SLANG.split())
TELLTALES = {word: code for code, words in _TELLTALES.items() for word in words.split()}
