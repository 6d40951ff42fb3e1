% The rules that this model learned. This copy is only for reading.
suggests(emotions, joy, 92) :- shows(text,joy).  % Of 2,138 training posts in which the text alone shows joy, 92% were joy.
suggests(emotions, neutral, 68) :- strongest(melancholy), shows(text,neutral).  % Of 50 training posts in which melancholy is strongest and the text alone shows no emotion, 68% were neutral.
suggests(emotions, neutral, 79) :- strongest(responsiveness), shows(text,neutral).  % Of 42 training posts in which responsiveness is strongest and the text alone shows no emotion, 79% were neutral.
suggests(emotions, neutral, 65) :- strongest(acceptance), shows(text,neutral).  % Of 37 training posts in which acceptance is strongest and the text alone shows no emotion, 65% were neutral.
suggests(emotions, surprise, 85) :- shows(text,surprise).  % Of 329 training posts in which the text alone shows surprise, 85% were surprise.
suggests(emotions, surprise, 70) :- shows(voice,surprise).  % Of 46 training posts in which the voice alone shows surprise, 70% were surprise.
suggests(emotions, surprise, 76) :- leans(negative), shows(image,surprise).  % Of 33 training posts in which the polarity is negative and the picture alone shows surprise, 76% were surprise.
suggests(feelings, anxiety, 88) :- shows(text,anxiety).  % Of 103 training posts in which the text alone shows anxiety, 88% were anxiety.
suggests(feelings, bliss, 99) :- shows(text,bliss).  % Of 15 training posts in which the text alone shows bliss, 100% were bliss.
suggests(feelings, contentment, 85) :- shows(text,contentment).  % Of 141 training posts in which the text alone shows contentment, 85% were contentment.
suggests(feelings, delight, 99) :- shows(text,delight).  % Of 33 training posts in which the text alone shows delight, 100% were delight.
suggests(feelings, ecstasy, 84) :- shows(text,ecstasy).  % Of 80 training posts in which the text alone shows ecstasy, 84% were ecstasy.
suggests(feelings, enthusiasm, 89) :- shows(text,enthusiasm).  % Of 119 training posts in which the text alone shows enthusiasm, 89% were enthusiasm.
suggests(feelings, grief, 74) :- feels(sadness), shows(voice,sadness).  % Of 47 training posts in which a value is at sadness and the voice alone shows sadness, 74% were grief.
suggests(feelings, grief, 90) :- shows(text,grief).  % Of 123 training posts in which the text alone shows grief, 90% were grief.
suggests(feelings, jealousy, 99) :- shows(text,jealousy).  % Of 20 training posts in which the text alone shows jealousy, 100% were jealousy.
suggests(feelings, loathing, 90) :- shows(text,loathing).  % Of 39 training posts in which the text alone shows loathing, 90% were loathing.
suggests(feelings, loathing, 64) :- feels(disgust), shows(voice,disgust).  % Of 45 training posts in which a value is at disgust and the voice alone shows disgust, 64% were loathing.
suggests(feelings, neutral, 78) :- shows(voice,neutral).  % Of 310 training posts in which the voice alone shows no emotion, 78% were neutral.
suggests(feelings, neutral, 88) :- strongest(responsiveness), shows(text,neutral).  % Of 25 training posts in which responsiveness is strongest and the text alone shows no emotion, 88% were neutral.
suggests(feelings, neutral, 61) :- strongest(contentment), shows(text,neutral).  % Of 49 training posts in which contentment is strongest and the text alone shows no emotion, 61% were neutral.
suggests(feelings, pride, 92) :- shows(text,pride).  % Of 62 training posts in which the text alone shows pride, 92% were pride.
suggests(feelings, rage, 89) :- shows(text,rage).  % Of 94 training posts in which the text alone shows rage, 89% were rage.
suggests(feelings, shame, 90) :- shows(text,shame).  % Of 52 training posts in which the text alone shows shame, 90% were shame.
suggests(feelings, surprise, 81) :- shows(text,surprise).  % Of 270 training posts in which the text alone shows surprise, 81% were surprise.
suggests(feelings, surprise, 76) :- leans(negative), shows(image,surprise).  % Of 45 training posts in which the polarity is negative and the picture alone shows surprise, 76% were surprise.
suggests(feelings, surprise, 63) :- shows(voice,surprise).  % Of 49 training posts in which the voice alone shows surprise, 63% were surprise.
suggests(feelings, terror, 92) :- shows(text,terror).  % Of 127 training posts in which the text alone shows terror, 92% were terror.
suggests(feelings, terror, 65) :- feels(fear), shows(voice,fear).  % Of 48 training posts in which a value is at fear and the voice alone shows fear, 65% were terror.
