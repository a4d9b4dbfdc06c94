# Which facts of a lifetime record matter now. Word lists work as in inbox/wording.yaml, which also holds the
# social history that is left out and the problems and drugs that go first.

# How many days a fact stays relevant.
days:
  discharge: 30
  emergency_visit: 14
  surgery: 60
  treatment: 30
  passing_problem: 90     # a passing problem that nobody took off the list
  resolved_problem: 30    # only if weighty
  short_course: 90        # a short course of a drug that nobody stopped
  pregnancy: 300          # after the last sign of it
  postpartum: 365
  pregnancy_loss: 42
  vital_sign: 14
  lab: 60

# Problems that pass. They stay on "active" lists for decades.
passing_problems:
  - miscarriage|abortion|ectopic|tubal pregnancy|fetus|blighted
  - acute (?!\w* ?leuk)|appendicitis|cholecystitis|cystitis|pyelonephritis|urinary tract infection|sepsis|septic
  - (viral|bacterial) sinusitis|pharyngitis|sore throat|otitis|influenza|covid|pneumonia|gastroenteritis|cellulitis
  - sprain|strain|fracture|laceration|concussion|burn\b|contusion|whiplash|overdose
  - impacted molar|gingivitis|dental|tooth|suspected|history of appendectomy|^fever|^cough$
# ...unless they are one of these.
lasting_problems:
  - chronic|recurrent|myocardial|coronary|heart failure|stroke|embol|thromb|suicid|intentional

short_course_drugs:
  - \w*cillin|\w+floxacin|cef\w+|cephalexin|azithromycin|nitrofurantoin|oseltamivir|nirmatrelvir
  - \w+taxel\b|\w+platin\b|\w+rubicin\b

surgeries:
  - \w+ectomy|\w+otomy|\w+ostomy|\w+plasty|surgery|surgical|operation|repair|replacement|bypass|transplant|stent
  - amputation|excision|resection|fusion\b|fixation|ablation|catheterization|biopsy|colonoscopy|endoscopy|arthroscop
treatments:
  - chemotherapy|radiation therapy|radiotherapy|immunotherapy|\w*dialysis|transfusion

pregnancy:
  words: ['pregnan(t|cy)|prenatal care|antepartum|weeks.? gestation']
  uncomplicated_words: ['^(normal |patient |currently )*pregnan(t|cy)$|^prenatal care']
  not_words: ['history|previous|prior|scar|planned|scheduled|not pregnant|non-?pregnant|test|prevent|planning|ruled out|threatened']
  delivery_words: [childbirth|ca?esarean|c-section|(vaginal|spontaneous|normal|forceps|vacuum|term) delivery]
  loss_words: [miscarriage|abortion|termination of pregnancy|stillbirth]
  status_code: 82810-3
  pregnant_answers: ["77386006", la15173-0, pregnant, "yes"]
  not_pregnant_answers: ["60001007", la26683-5, not pregnant, "no"]
  weeks_codes: [11884-4, 11885-1, 18185-9, 49051-6, 57714-8]
  due_date_codes: [11778-8, 11779-6]
  delivery_date_codes: [93857-1]

# The record's own flag or reference range decides what is abnormal. Without one, these limits do, by unit:
# [lowest, highest] that is not worth a mention. They are wider than normal ranges on purpose.
measurements:
  - {name: systolic, codes: [8480-6], vital: true, adults_only: true, limits: {mmhg: [90, 159]}}
  - {name: diastolic, codes: [8462-4], vital: true, adults_only: true, limits: {mmhg: [50, 99]}}
  - {name: pulse, codes: [8867-4], vital: true, adults_only: true, limits: {/min: [50, 109], beats/min: [50, 109], bpm: [50, 109]}}
  - {name: breathing rate, codes: [9279-1], vital: true, adults_only: true, limits: {/min: [10, 23], breaths/min: [10, 23]}}
  - {name: temperature, codes: [8310-5, 8331-1], vital: true, limits: {cel: [35, 37.9], c: [35, 37.9], degf: [95, 100.3], f: [95, 100.3]}}
  - {name: oxygen saturation, codes: [2708-6, 59408-5], vital: true, limits: {"%": [93, 100]}}
  - {name: potassium, codes: [2823-3, 6298-4], limits: {mmol/l: [3.2, 5.5], meq/l: [3.2, 5.5]}}
  - {name: sodium, codes: [2951-2, 2947-0], limits: {mmol/l: [130, 149], meq/l: [130, 149]}}
  - {name: glucose, codes: [2345-7, 2339-0, 41653-7], limits: {mg/dl: [60, 249], mmol/l: [3.3, 13.8]}}
  - {name: creatinine, codes: [2160-0, 38483-4], limits: {mg/dl: [0, 1.9], umol/l: [0, 170]}}
  - {name: hemoglobin, codes: [718-7], limits: {g/dl: [10, 20], g/l: [100, 200]}}
  - {name: platelets, codes: [777-3], limits: {10*3/ul: [100, 700], 10*9/l: [100, 700]}}
  - {name: white cells, codes: [6690-2], limits: {10*3/ul: [3, 15], 10*9/l: [3, 15]}}
  - {name: neutrophils, codes: [751-8], limits: {10*3/ul: [1, 15], 10*9/l: [1, 15]}}
  - {name: INR, codes: [6301-6, 34714-6], limits: {"": [0, 3.5], inr: [0, 3.5], "1": [0, 3.5], ratio: [0, 3.5]}}
  - {name: A1c, codes: [4548-4], limits: {"%": [0, 8.9]}}
  - {name: lithium level, codes: [14334-7], limits: {mmol/l: [0, 1.2], meq/l: [0, 1.2]}}
  - {name: ejection fraction, codes: [10230-1], limits: {"%": [41, 100]}}
most_measurements: 4
