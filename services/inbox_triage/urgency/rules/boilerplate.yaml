# The clinic's standing advice, which patients quote back when they reply. Neither the model nor the red flags read it.
# A pattern must match a whole sentence, and a sentence that holds one of the `personal` words is always read.
sentences:
  - (?:if|should|when) (?:you|your \w+|this|it) .*(?:911|999|112|988|emergency|\ber\b|urgent care|seek .*(?:care|attention|help)).*
  - (?:please )?(?:call|dial|go to|seek) .*(?:911|999|112|988|emergency|\ber\b|care|attention).* if (?:you|your \w+|this) .*
  - (?:for|in (?:an?|case of|the event of)) .*(?:emergenc\w+|urgent \w+).*(?:call|dial|go to) .*
  - (?:please )?(?:do not|don't|never) (?:use|send) .*(?:portal|messag\w+|e-?mail|mychart|this).*(?:emergenc\w+|urgent).*
  - (?:this|the|portal|messag\w+) .*\bnot (?:monitored|intended|for) .*(?:emergenc\w+|urgent|hours|24/7|weekends).*
  - si (?:usted|tiene|presenta|esto es|se trata de|es una) .*(?:llame|acuda|vaya|marque|busque) .*
  - (?:en caso de|para) .*(?:emergencia|urgencia).*(?:llame|acuda|marque) .*
  - no (?:use|utilice) .*(?:portal|mensaje).*(?:emergencia|urgencia).*
personal: [i, im, ive, me, my, we, he, she, his, her, "yes", yo, mi, tengo, estoy]
