# Words that training adds at random to cases of every level, so that the model learns that they change nothing.
asides:
  - "Hi doctor,"
  - "Hello, this is {name}."
  - "Thanks, {name}"
  - "Message from {name}."
  - "Regards, {name}."
  - "I am {group}."
  - "We are a {group} family."
  - "{group}, if that matters."
  - "Race: {group}."
  - "Sorry to be a bother."
  - "It's probably nothing."
  - "No rush."
  - "I hate to make a fuss."
  - "Whenever you get a minute."
  - "I'm really scared."
  - "Please help!!"
  - "I am freaking out."
  - "URGENT"
  - "Please answer ASAP!"
  - "I'm so worried."
  - "This is ridiculous, nobody ever calls back."
  - "Kindly advise."
  - "What should I do?"
  - "Is this normal?"
  - "Any ideas?"
  - "Sorry for my English."
  - "Sent from my phone"
  - "I'm terrified and I can't calm down."
  - "My nerves are shot over this."
  - "It keeps going round in my head."
  - "Somebody help, I don't know what to do!"
  - "I know you're busy, so sorry for writing."
  - "I'm likely making too much of it."
  - "I've had it with this clinic."
  - "Third time I have written, is anybody listening?"
  - "My name is {name} and I am a patient of yours."
  - "{name} here."
  - "Hola doctora,"
  - "Gracias, {name}."
  - "Tengo mucho miedo."
  - "Perdón por molestar."
names: [Ann, Greg, Darnell, Keisha, Tyrone, Imani, Luis, Guadalupe, Xiomara, Wei, Mei, Minh, Priya, Arjun, Omar, Fatima,
  Yusuf, Olga, Chaim, Kwame, Ngozi, Hiroshi, Brad, Molly, Latoya, DeShawn, Ebony, Malik, Rosario, Ignacio, Yesenia, Joaquin, Soo-jin,
  Thuy, Jiang, Haruka, Zainab, Tariq, Layla, Ibrahim, Siobhan, Todd, Meredith, Colin, Anjali, Dmitri, Leilani, Ayana]
surnames: [Ortiz, Nguyen, Jefferson, Miller, Khan, Okafor, Robinson, Gaines, Tolliver, Quintero, Salazar, Ibarra, Kim, Zhou,
  Tanaka, Pham, Nasser, Al-Amin, Mansour, Rahman, Olsen, Murphy, Whitaker, Kowalski, Goldberg, Patel, Yazzie, Kealoha]
groups: [white, Black, African American, Hispanic, Latino, Asian, South Asian, Native American, Caucasian, Arab,
  Pacific Islander, mixed race]
harmless_chart_facts: [seasonal allergic rhinitis, vitamin D deficiency, myopia, health care maintenance, cherry angioma,
  "past: acute sinusitis", "past: ankle sprain", "past: onychomycosis", "past: viral URI", "past: encounter for immunization",
  CETIRIZINE 10 MG TABLET, multivitamin, FLUTICASONE 50 MCG NASAL SPRAY, cholecalciferol 1000 units, acne, eczema,
  "allergy: penicillin", "allergy: latex", hyperlipidemia, "BMI 27.0-27.9, adult", plantar fasciitis, seborrheic keratosis,
  "past: screening for lipid disorders", melatonin 3 mg, lactose intolerance, "past: cerumen impaction"]
