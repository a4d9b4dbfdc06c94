# Language codes as the CLD2 detector gives them. Text in any script but Latin always needs review.

# "un" is too short to tell. The detector takes some Spanish for Galician (gl), and terse English for Scots (sco)
# or Latin (la).
supported: en es un gl sco la

# A few words are too few to be sure of, so a mere guess counts only if it is a language that clinics often meet.
likely: fr ht pt de it vi tl so pl ro nl tr sw hmn sq hr bs sr cs sk hu sv fi lt lv yo ig ha om rw sm to

# The detector calls "I have a runny nose" Danish. A passage rich in these words is English or Spanish, whatever it says.
common_words: >-
  the my have has had and with for you your it this that of not but been please thanks since she his
  el los las y muy pero tengo tiene estoy hay del hace hoy gracias hola duele dolor sin puedo
