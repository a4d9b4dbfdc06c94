# The keyword baseline: the kind of list that a clinic might put in a mail filter.
- weight: 3
  words: >-
    chest pain|short(?:ness)? of breath|can'?t breathe|unconscious|faint\w*|seizure|stroke|suicid\w+|overdose|bleeding|slurred|confus\w+|emergency|911
- weight: 1
  words: severe|sudden\w*|worse\w*|fever|vomit\w*|blood|pain|swelling|swollen|dizzy|numb\w*|weak\w*|infect\w+|urgent
- weight: -1
  words: refill|renew\w*|appointment|reschedul\w+|form|insurance|bill|thanks?|mild|routine
