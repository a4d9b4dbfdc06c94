# When a red flag's words do not count. In doubt they count: a false alarm costs less than a missed emergency.

# A denial reaches a few words ahead, and along a list ("no fever, chest pain or cough").
denials: >-
  no|not|never|without|denies|denied|deny|negative for|neither|nor|zero|don'?t|doesn'?t|didn'?t|haven'?t|hasn'?t|isn'?t|wasn'?t|aren'?t|sin|ni|nunca|niega|tampoco
# These only look like denials.
not_denials: >-
  not (?:sure|only|just|well|good|ok\w*|right|better|normal)|(?:don'?t|do not|didn'?t) (?:know|feel (?:well|good|right)|understand|like)|no
  (?:idea|better|se|mejora|aguanto|para)|never (?:had|felt|seen) (?:such|this|anything|so)|(?:not|isn'?t|hasn'?t|doesn'?t|didn'?t|no)
  (?:help\w*|work\w*|improv\w+|stop\w*|go\w* (?:away|down)|break\w*|eat\w*|feed\w*|sleep\w*|com(?:e|ing) down|relief|baja)
# Words that are negative themselves cannot be denied: "no fever, can't breathe or swallow".
inability: can'?t|cannot|can not|won'?t|unable|no pued[oe]
denied_after: "(?:\\?|:) ?(?:no|none|denied|negative)\\b|(?:is |has |have |are |now )*(?:gone(?! (?:up|on|to|from))|resolved|went away|ruled out)\\b|-free"
# A denial or an "if" reaches no further than these.
turns: >-
  but|however|though|although|except|yet|just|only|and|then|now|so|because|since|until|with|i|i'?m|i'?ve|he|she|he'?s|she'?s|my|his|her|pero|aunque|y|solo|ahora|porque|con
list_words: or|nor|ni|o

# The words are imagined, or asked about in general.
imagined: >-
  what if|in case|signs of|symptoms of|risk of|watch (?:out )?for|look (?:out )?for|read (?:about|that)|heard (?:about|that)|can
  cause|could cause|prevent|(?:come back|return|call|go in|go to the er) (?:if|for)|should i (?:ever )?(?:get|have|develop)|if i (?:ever )?(?:get|got|develop)|if
  (?:he|she) (?:ever )?(?:gets|develops)|en caso de|sintomas de|riesgo de|que hago si

# The sentence is about long ago, unless it is also about now.
past: >-
  years? (?:ago|back)|months ago|as a teenager|that (?:night|day|weekend|time)|in the (?:fall|spring|summer)|last (?:year|month|spring|summer|fall|autumn|winter)|in (?:19|20)\d\d|history of|hx of|h/o|as a
  (?:child|kid|teen\w*)|used to|in the past|died|passed away|in remission|past year:|past:|hace (?:\w+ )?(?:anos?|meses)|ano pasado|murio|fallecio|antecedentes? de
present: >-
  now|today|tonight|again|currently|this (?:morning|afternoon|evening|week)|(?:minutes?|hours?) ago|(?<!none )since|yesterday|last night|is back|presents|c/o|brought|am|i'?m|is
  having|can'?t|won'?t|keep|want to|going to|ahora|hoy|otra vez|de nuevo|desde|anoche|ayer|quiero|voy a

# A reply that starts so makes the clinic's question the patient's own words.
agreement: yes|yeah|yep|yup|ya|correct|i do|i am|i have|i think so|a little|kind of|si|asi es|un poco
