% CEREBRAL's fixed rules, in the language of clingo.
% A comment at the end of a rule is what a proof says when that rule fires.
%
% The network gives these facts about a post:
%   feels(Level)            A value of the Hourglass lies nearest to this level.
%   strongest(Level)        Of those levels, this one has the value furthest from zero.
%   leans(Sign)             The polarity is positive or negative.
%   shows(Stream, Class)    The text, image, face or voice alone shows this class.
% The model gives these about each table that it was trained on:
%   class(Table, Class)
%   means(Table, Name, Class)    A level, a compound, a sign or neutral counts as this class.
% Your own rules may add a mix, or derive decided(Class) or excluded(Class).

% The Hourglass of Emotions (Susanto, Livingstone, Ng and Cambria, 2020).
level(introspection, (ecstasy, 3; joy, 2; contentment, 1; melancholy, -1; sadness, -2; grief, -3)).
level(temper, (bliss, 3; calmness, 2; serenity, 1; annoyance, -1; anger, -2; rage, -3)).
level(attitude, (delight, 3; pleasantness, 2; acceptance, 1; dislike, -1; disgust, -2; loathing, -3)).
level(sensitivity, (enthusiasm, 3; eagerness, 2; responsiveness, 1; anxiety, -1; fear, -2; terror, -3)).

% Compound emotions. One that is no class itself counts as its first part does.
mix(love, joy, pleasantness).
mix(excitement, joy, eagerness).
mix(relaxation, calmness, joy).
mix(guilt, sadness, disgust).
mix(distress, fear, sadness).
mix(resentment, anger, sadness).
mix(hatred, anger, disgust).
mix(pride, joy, pleasantness, calmness).
mix(shame, sadness, disgust, fear).
mix(jealousy, anger, sadness, fear, acceptance).

% A level includes the milder ones on its side.
reaches(E) :- feels(E).
reaches(Mild) :- feels(E), level(D, (E, S)), level(D, (Mild, T)), S * T > T * T.  % {E} includes {Mild}.

compound(E, 2) :- mix(E, A, B), reaches(A), reaches(B).  % {A} and {B} together are {E}.
compound(E, 3) :- mix(E, A, B, C), reaches(A), reaches(B), reaches(C).  % {A}, {B} and {C} together are {E}.
compound(E, 4) :- mix(E, A, B, C, D), reaches(A), reaches(B), reaches(C), reaches(D).  % {A}, {B}, {C} and {D} together are {E}.

% A post has one emotion: the compound with the most parts, or else the strongest level.
outranked(E) :- compound(E, N), compound(Other, M), (M, Other) > (N, E).
emotion(E) :- compound(E, _), not outranked(E).
emotion(E) :- strongest(E), not compound(_, _).
emotion(neutral) :- not feels(_), not strongest(_), not leans(_).  % No value of the Hourglass reaches a level.

% Each suggestion has a weight. That of a learned rule is its precision in percent, from 60 to 99.
suggests(T, C, 50) :- emotion(E), means(T, E, C), E != C.  % {E} counts as {C}.
suggests(T, C, 50) :- emotion(C), means(T, C, C).
suggests(T, C, 50) :- leans(Sign), means(T, Sign, C).
suggests(T, C, 100) :- decided(C), class(T, C).

% The answer is the weightiest suggestion that is not excluded.
stands(T, C, W) :- suggests(T, C, W), not excluded(C).
weight(T, W) :- stands(T, _, W).
beaten(T, W) :- weight(T, W), weight(T, More), More > W.
answer(T, C) :- stands(T, C, W), not beaten(T, W).
