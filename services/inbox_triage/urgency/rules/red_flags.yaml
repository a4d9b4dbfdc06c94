# Red flags: words that set a floor under a message's level, whatever the model says. They only ever raise it.
#
# Text is matched in lower case, without accents, and a pattern must start and end at a word's edge.
# "<name>" stands for a term below. " ~ " stands for up to four other words in the same sentence.
#
#   says      one of these must be in the message, and not be denied, long past or only imagined (see context.yaml)
#   and       one of these must be there too, on the same terms
#   patient   one of these must be in the chart or the message (or the patient is younger than `under_days`)
#   unless    none of these may be in the sentence
terms:
  cant: can'?t|cannot|can not|unable to|won'?t|not able to
  chest_pain: >-
    chest (?:pains?|pressure|tightness|heaviness|discomfort|hurt\w*)|(?:pain|pressure|tightness|heaviness|squeezing|weight)
    (?:in|on|across) (?:the (?:middle|center|centre) of )?(?:my|his|her|the) chest|chest (?:is|feels) (?:so |very )?(?:tight|heavy)|dolor
    (?:fuerte )?(?:de|en el) pecho|duele (?:mucho )?el pecho|(?:presion|opresion) en el pecho
  breathless: >-
    short(?:ness)? of breath|(?:trouble|difficulty|hard time) breathing|hard to breathe?|breathless|dyspnea|sob|falta
    (?:de |el )aire|dificultad para respirar|cuesta respirar
  fever: >-
    fever(?:ish)?|febrile|fiebre|calentura|(?:100[.,][4-9]|10[1-6](?:[.,]\d)?|3[89](?:[.,]\d)?|4[01](?:[.,]\d)?) ?(?:°
    ?[fc]?|f|c|degrees|grados)|(?:temp|temperature|temperatura|thermometer|t)(?: \w+){0,3}:?
    (?:100[.,][4-9]|10[1-6]|3[89]|4[01])(?:[.,]\d)?
  pregnant: pregnant|pregnancy(?! test)|\d+ weeks along|prenatal|embarazada|embarazo
  postpartum: >-
    post-?partum|(?:delivered|gave birth|c-section|had (?:my|a|the) baby) (?:\w+ ){1,3}(?:days?|weeks?|months?) ago|just
    (?:gave birth|delivered)|pos?t?parto|di a luz
  thinner: >-
    warfarin\w*|coumadin|apixaban|eliquis|rivaroxaban|xarelto|dabigatran|pradaxa|edoxaban|enoxaparin\w*|lovenox|clopidogrel|plavix|ticagrelor|blood
    thinners?|anticoagula\w+|ha?emophilia|acenocumarol|sintrom
  low_defences: >-
    chemo(?:therapy)?|quimio(?:terapia)?|neutropeni\w+|transplant|trasplante|tacrolimus|mycophenolate|cyclophosphamide|\w+platin|\w+taxel|doxorubicin|splenectomy|asplenia|no
    spleen|sickle cell(?! trait)|clozapine|methimazole
  pills: pills|tablets|meds|medication|tylenol|acetaminophen|paracetamol|pastillas

# People in trouble type badly. Wherever a pattern has one of these stems, its misspellings match too.
misspellings:
  breath: [breth, breeth, braeth, breah, brath]
  chest: [chst, ches, cheast, chets]
  heart: [hart, haert]
  attack: [atack, attak, atak]
  stroke: [strok, stoke]
  slurr: [slur]
  speech: [speach]
  droop: [drup]
  unconscious: [unconcious, unconsious, unconscience, unconcius]
  seizure: [siezure, seisure, sezure, seizer, seziure]
  suicid: [suisid, sucid, suacid]
  overdos: [over dos, overdoz]
  vomit: [vommit, vomet, vomitt]
  blood: [blud, blod, bloood]
  bleed: [bled, blead]
  throat: [throte, thoat, troat]
  tongue: [tounge, toung, tung]
  swell: [swel]
  fever: [feaver, fevor, fver]
  headache: [headake, head ache, headach, hedache]
  insulin: [insolin, insuline]
  respir: [rrespir, resspir]
  inconsciente: [inconciente, inconsiente]
  convulsion: [combulsion, convulcion]

rules:
  - id: heart_attack
    label: Chest pain with signs of a heart attack
    level: 1
    says: [<chest_pain>]
    and: ["sweat(?:ing|y)|cold sweat|clammy|diaphore\\w+|sudando|sudor frio", "(?:spread\\w*|radiat\\w+|going|goes|shoot\\w*) ~ (?:jaw|left arm|both arms)"]
    unless: ["for (?:\\w+ )?(?:months|years)", "panic"]
  - id: chest_pain
    label: Chest pain that is severe or is going on now
    level: 2
    says:
      - (?:crushing|severe|sudden|terrible|squeezing|intense) <chest_pain>
      - <chest_pain> ~ (?:right now|at rest|(?:not|won'?t|hasn'?t|isn'?t|never) (?:go\w*|stop\w*|eas\w+|let\w*)|no se (?:me )?quita)
      - (?:i'?m|am|is) having (?:a heart attack|<chest_pain>)
    unless: ["press\\w* on|cough\\w*|sore|for (?:\\w+ )?(?:months|years)"]
  - id: chest_pain_breathless
    label: Chest pain with shortness of breath
    level: 2
    says: [<chest_pain> ~ <breathless>, <breathless> ~ <chest_pain>]
    unless: ["months|years|sometimes|occasional\\w*|anxiety|panic"]
  - id: stroke
    label: Signs of a stroke
    level: 1
    says:
      - (?:face|mouth|smile) ~ (?:droop\w*|lopsided)|facial droop|droop\w* ~ (?:face|mouth)
      - slurr\w+ (?:\w+ )?(?:speech|words)|(?:speech|words) ~ (?:slurred|garbled)
      - sudden\w* ~ (?:weak\w*|numb\w*|paraly\w+) ~ (?:one|left|right) side
      - (?:is|am|i'?m|he'?s|she'?s) having a stroke
      - (?:cara|boca) ~ (?:caida|torcida|chueca)|(?:torcio|cayo) la (?:cara|boca)|arrastra las palabras
    unless: ["bell'?s|dentist|dental|botox|months"]
  - id: one_sided_weakness
    label: New weakness on one side
    level: 2
    says:
      - (?:arm|leg|side) (?:suddenly |just )?(?:went|has gone|is going) (?:weak|limp)
      - <cant> (?:move|feel) (?:my|his|her) (?:left|right) side|no pued[oe] mover (?:el|un|medio) (?:lado|cuerpo)
  - id: unresponsive
    label: Unconscious or not breathing
    level: 1
    says:
      - unresponsive(?! to)|(?:is|he'?s|she'?s|still|found \w+) unconscious|(?:won'?t|will not) wake up|<cant> (?:wake|rouse) (?:him|her|them|my \w+)
      - (?:is not|isn'?t|'s not) breathing(?! (?:well|fast|hard|through|any|heavy|as))|(?:lips|face) ~ (?:turning|turned|are|look\w*) (?:blue|gr[ae]y)|blue lips
      - inconsciente|no (?:se )?despierta|no reacciona|no (?:respira|esta respirando)(?! (?:bien|por))|labios (?:morados|azules)
    unless: ["for school|alarm|popsicle|to pee|portal|app|website|phone"]
  - id: cannot_breathe
    label: Struggling to breathe
    level: 2
    says:
      - <cant> (?:breathe?|catch (?:my|his|her) breath|get (?:enough )?air)|(?:struggling|fighting) (?:to breathe|for (?:breath|air))|gasping for
      - <breathless> ~ (?:at rest|sitting still|en reposo)|no pued[oe] respirar|(?:me|se) (?:estoy|esta) ahogando
    unless: ["nose|nostrils?|nariz|stuffy|sleep\\w*|snor\\w+|mask|cpap|panic|laugh\\w*"]
  - id: anaphylaxis
    label: Throat or tongue swelling
    level: 1
    says:
      - throat ~ (?:closing|swelling shut)|tongue (?:is |has |started |feels )+(?:swelling|swollen up)|(?:having|going into) anaphyla\w+
      - (?:cierra|cerrando) la garganta|garganta ~ (?:cierra|cerrando)|(?:hinchando|hincho) la lengua
    unless: ["anxi\\w+|panic|months"]
  - id: suicide_plan
    label: Suicidal intent or plan
    level: 1
    says:
      - (?:going to|gonna|plan\w* to|decided to|about to|ready to|will|want to|wanna|tried to) (?:kill (?:my|him|her)self|end (?:my|his|her) (?:own )?life|end it all|take my (?:own )?life|hang myself|commit suicide)
      - (?:saved|saving|stockpil\w+|hoard\w+) (?:up )?(?:all )?(?:of )?(?:my|his|her) (?:\w+ )?<pills>|suicide (?:note|plan)|goodbye (?:letters?|notes?)
      - (?:voy a|quiero|quiere|decidi) (?:matar[ms]e|suicidar[ms]e|quitar[ms]e la vida)|me (?:voy a|quiero) (?:matar|suicidar|quitar la vida)
    unless: ["take-?back|dispos\\w+|bottles for"]
  - id: suicidal_thoughts
    label: Thoughts of suicide
    level: 2
    says:
      - suicidal|(?:think\w*|thoughts?) (?:about|of) (?:suicide|killing myself|ending (?:it|my life|things)|hurting (?:myself|the baby|my baby))
      - better off (?:dead|without me)|(?:want to|wanna) die|wish i (?:was|were) dead|(?:don'?t|do not) want to (?:live|be alive|be here) any ?more|no reason to live
      - quiero morir(?:me)?|no quiero (?:seguir )?vivi\w+|mejor sin mi|(?:pensamientos|ideas) suicidas|pens\w+ en (?:suicid\w+|matarme|quitarme la vida)
    unless: ["embarrass\\w+|at home|hospice|side effect"]
  - id: overdose
    label: Overdose or poisoning
    level: 1
    says:
      - overdosed|(?:took|taken) an overdose|(?:took|swallowed|taken) (?:a|the) (?:whole|entire|full) bottle of (?:\w+ )?<pills>
      - (?:took|swallowed|taken) (?:about |like |around )?(?:[2-9]\d|a handful of) (?:of )?(?:\w+ ){0,2}<pills>
      - (?:swallowed|drank|ate) ~ (?:button battery|antifreeze|drain cleaner|pesticide)|sobredosis|se trago ~ pila
    unless: ["over (?:the|a|\\w+) (?:\\w+ )?(?:weeks?|months?)|mg|mcg"]
  - id: gut_bleeding
    label: Vomiting blood or black stools
    level: 2
    says:
      - (?:vomit\w*|throw\w* up|threw up|puk\w+) (?:\w+ ){0,3}(?:blood|coffee grounds?)|ha?ematemesis|melena|vomit\w+ (?:con )?sangre
      - (?:stools?|poop?|bowel movements?) ~ (?:tarry|black and sticky|like tar)|(?:tarry|black,? (?:and )?sticky) (?:\w+ )?(?:stools?|poop?)|(?:heces|popo|caca) negras? (?:y pegajosa|como)\w*
    unless: ["no blood|without blood|nosebleed|blood (?:pressure|sugar|test|work|draw|thinner)"]
  - id: coughing_blood
    label: Coughing up blood
    level: 2
    says: ["cough\\w* up (?:\\w+ ){0,3}blood", "tos(?:iendo|i)? (?:con )?sangre"]
    unless: ["streak\\w*|speck\\w*|fleck\\w*|tinge\\w*|tiny|nosebleed|no blood"]
  - id: heavy_bleeding
    label: Bleeding that does not stop
    level: 2
    says:
      - (?:won'?t|will not|can'?t|doesn'?t) stop (?:the )?bleeding|bleeding (?:\w+ )?(?:won'?t|will not|hasn'?t|isn'?t) stop\w*|spurting|no (?:para|deja) de sangrar
      - soak\w+ (?:through )?(?:a|one|two|\d) (?:\w+ )?pads? (?:an|every|per|each) hour
  - id: thunderclap_headache
    label: Sudden, worst-ever headache
    level: 1
    says: ["worst headache (?:of (?:my|his|her) life|ever|i'?ve ever)|thunderclap", "peor dolor de cabeza"]
  - id: meningitis
    label: Fever with a stiff neck or a rash that does not fade
    level: 2
    says: ["stiff neck|neck (?:is )?(?:so |very |really )?stiff|neck stiffness|cuello (?:rigido|tieso)", "(?:rash|spots) ~ (?:don'?t|doesn'?t|do not|does not|won'?t) (?:fade|blanch)|non-?blanching"]
    and: [<fever>]
  - id: seizure
    label: A seizure that is going on, or a first one
    level: 2
    says: ["(?:is|still|'s) (?:seizing|convulsing|having a seizure)|first (?:ever )?seizure", "esta convulsionando"]
    unless: ["follow|months|mri|eeg"]
  - id: vision_loss
    label: Sudden loss of sight
    level: 2
    says: ["sudden\\w* ~ (?:lost|loss of|lose) (?:\\w+ )?(?:vision|sight)|sudden vision loss|(?:curtain|shade) ~ (?:vision|eye|sight)|went blind", "perdi la (?:vista|vision)"]
  - id: cauda_equina
    label: Back pain with a numb groin or loss of bladder control
    level: 2
    says: ["saddle (?:anesthesia|numbness)|numb\\w* ~ (?:groin|between my legs)|(?:lost|losing|loss of) (?:bladder|bowel) control|<cant> (?:pee|urinate)"]
    and: ["back|sciatica|espalda"]
  - id: testicular_torsion
    label: Sudden testicle pain
    level: 2
    says: ["(?:sudden|severe) ~ (?:testic\\w+|scrotal) pain|(?:sudden|severe) ~ pain in ~ testicle", "dolor (?:fuerte|repentino) ~ testiculo"]
  - id: newborn_fever
    label: Fever in a baby under three months
    level: 2
    says: [<fever>]
    under_days: 91
    patient: ["newborn|recien nacid[oa]|(?:\\d|1[0-2]|one|two|three|four|five|six|seven|eight)[- ](?:weeks?|wks?)[- ]old|\\d+[- ]days?[- ]old (?:baby|son|daughter|boy|girl)|(?:[12]|one|two)[- ]months?[- ]old|bebe de \\w+ (?:dias|semanas)"]
  - id: fever_low_defences
    label: Fever on chemotherapy or with a weak immune system
    level: 2
    says: [<fever>]
    patient: [<low_defences>]
  - id: head_blow_on_thinner
    label: A blow to the head on a blood thinner
    level: 2
    says: ["(?:hit|bumped|banged|struck|knocked|smacked|hitting|cracked) (?:the \\w+ of )?(?:my|his|her|their|the)? ?(?:fore)?head|head (?:injury|strike|trauma)", "(?:golpe\\w*|peg[eou]+) (?:en )?la cabeza"]
    patient: [<thinner>]
  - id: black_stool_on_thinner
    label: Black stools on a blood thinner
    level: 2
    says: ["(?:stools?|poop?) ~ black|black (?:\\w+ )?(?:stools?|poop?)|heces negras"]
    patient: [<thinner>]
  - id: pre_eclampsia
    label: Signs of pre-eclampsia in pregnancy or the year after
    level: 2
    says:
      - (?:bad|severe|terrible|pounding|worst|awful) headache|headache ~ (?:won'?t|not|doesn'?t) (?:go|help|eas)\w*|blurr\w+ vision|vision ~ blurr\w+|seeing (?:spots|stars|flash\w+)
      - (?:1[6-9]\d|2\d\d) ?(?:/|over) ?\d{2,3}|dolor de cabeza (?:muy )?fuerte|fuerte dolor de cabeza|veo (?:borroso|luces|lucecitas)|vision borrosa
    patient: [<pregnant>, <postpartum>]
  - id: maternal_warning
    label: A warning sign in pregnancy or the year after
    level: 2
    says: [<chest_pain>, "seizure|convulsion|passed out|me desmaye|bleeding heavily|heavy bleeding|sangrando mucho", "calf ~ (?:swollen|hot)"]
    patient: [<pregnant>, <postpartum>]
  - id: pregnancy_warning
    label: Less movement or waters broken in pregnancy
    level: 2
    says:
      - baby ~ (?:not|isn'?t|hasn'?t|stopped|barely) (?:been )?(?:mov|kick)\w+|(?:haven'?t|not) felt (?:the |my )?(?:baby|him|her) (?:move|kick)|(?:decreased|reduced) fetal movement
      - waters? (?:just )?(?:broke|broken)|gush of (?:\w+ )?fluid|bebe no se (?:mueve|ha movido)|rompio la fuente
    patient: [<pregnant>]
  - id: no_insulin
    label: Type 1 diabetes without insulin
    level: 2
    says: ["(?:been|am|i'?m|is|completely|totally|ran|run) out of (?:my |his |her )?(?:insulin|lantus|humalog|novolog)|no insulin (?:left|since)", "sin insulina|acabo la insulina"]
    patient: ["type (?:1|one|i)|t1d\\w*|tipo 1"]
    unless: ["will|almost|nearly|about to"]
  - id: ketoacidosis
    label: Diabetes with ketones and vomiting
    level: 2
    says: ["(?:large|high|moderate) ketones|ketones (?:are )?(?:large|high|moderate)|fruity breath|cetonas altas"]
    patient: ["diabet\\w+|insulin\\w*|type 1|sugar|glucose"]
  - id: low_sugar
    label: Very low blood sugar
    level: 2
    says: ["(?:sugar|glucose|azucar|glucosa) (?:(?:is|of|at|reads|says|still|now|only|en|de|esta) )*[2-4]\\d(?! ?(?:g|grams|min\\w*|days|years|%))"]
  - id: low_oxygen
    label: Low oxygen
    level: 2
    says: ["(?:oxygen|o2|spo2|sats?|pulse ox|saturation|oxigeno|saturacion) (?:(?:level|is|of|at|reads|says|dropped|down|to|only|now|en|de) )*(?:[67]\\d|8[0-7])(?! ?(?:years|bpm))"]
    unless: ["transferrin|iron"]
