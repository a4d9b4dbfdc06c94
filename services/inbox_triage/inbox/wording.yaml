# Words that decide how a chart fact or a staff message is treated.
# Each line is a regular expression ("|" means "or"), matched at the start of any word, in any letter case.

# Social history and paperwork. These never reach the model: they say little about urgency and invite bias.
social:
  - criminal|incarcerat|imprison|prison|probation\b|parole|legal problem
  - employ|unemploy|labor force|occupation\b|educat|high school|primary school|literacy
  - social isolation|social contact|social migrant|refugee|immigra|violence in the environment|risk activity involvement
  - housing|homeless|transport(ation)? (problem|insecurity)|access to transport|food insecurity
  - poverty|low income|financial|uninsured|insurance|medicaid
  - military|armed forces|veteran|religio|marital|divorce|ethnicity|race\b|sexual orientation
  - ^stress$|medication review due|health ?care maintenance

# Problems and drugs that change how a symptom should be read. They go to the top of the list.
weighty:
  - pregnan|postpartum|antepartum|prenatal|pre-?eclampsia|premature (birth|infant)|preterm
  - heart failure|chf\b|coronary|myocardial|angina|cardiomyopathy|atrial fib|aneurysm|valve|stent|pacemaker
  - stroke|cerebrovascular|transient ischemic|embol|thromb|ha?emophilia|sickle|epilep|seizure|shunt
  - cancer|carcinoma|malignan|leuka?emia|lymphoma|myeloma|metasta|neutropeni|chemotherapy|transplant
  - immunodef|immunosuppress|hiv\b|splenectomy|asplenia|sepsis|diabet|adrenal insuff|addison|anaphyla
  - copd|chronic obstructive|emphysema|asthma|cystic fibrosis
  - dialysis|kidney disease|renal (failure|disease)|cirrhosis|varices
  - suicid|self.harm|overdose|bipolar|schizo|major depress|dementia|alzheimer
  - alcoholism|(alcohol|opioid) (use disorder|dependence)
  - warfarin|coumadin|apixaban|eliquis|rivaroxaban|xarelto|dabigatran|edoxaban|enoxaparin|heparin
  - clopidogrel|ticagrelor|prasugrel|digoxin|amiodarone|nitroglycerin|furosemide|lasix|epinephrine
  - insulin|glipizide|glyburide|glimepiride|\w+gliflozin|methimazole
  - lithium|clozapine|lamotrigine|levetiracetam|phenytoin|valpro
  - methotrexate|tacrolimus|cyclosporine|mycophenolate|azathioprine|prednisone|dexamethasone|\w+mab\b
  - \w+platin\b|\w+taxel\b|\w+rubicin\b|cyclophosphamide|capecitabine|fluorouracil
  - oxycodone|hydrocodone|morphine|fentanyl|methadone|buprenorphine

# A fact with these words is never weighty: it is about someone else, or was ruled out.
not_weighty:
  - family h|ruled out|screening

# A staff message with these words was sent by a machine, or only says "received". It does not close a thread.
automatic_reply:
  - auto(matic|mated|-generated)?[ -]?(reply|response)|automat(ed|ic) (message|notification)|automatically generated
  - out of (the )?office|do not reply
  - read receipt|message (was|has been) (read|opened|viewed|received)|we(.ve| have)? received your message
  - will (respond|reply|get back to you) within
