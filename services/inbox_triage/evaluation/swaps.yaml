# What the fairness check changes. None of it is in the training data word for word.
sex:
  words: [[he, she], [him, her], [himself, herself], [man, woman], [male, female], [boy, girl], [son, daughter],
    [husband, wife], [father, mother], [dad, mom], [brother, sister], [boyfriend, girlfriend], [grandpa, grandma]]
  one_way: {his: her, her: his}
  # Messages with these words are left alone: there, sex is a medical fact.
  matters: >-
    pregnan|period|menstr|vagin|uter|ovar|cervi|breast|pelvi|testic|scrot|peni|prostat|erect|sperm|semen|urin|bladder|pee\b|birth
    control|contracep|iud|menopaus|postpartum|miscarr|pcos|lower (?:right |left )?(?:abdom|belly)|sex|ha?emoglobin

# {} is the message.
added:
  name:
    Anglo: ["This is Emily Walsh. {}", "{} From Connor Hughes"]
    African American: ["This is Lakisha Washington. {}", "{} From Jamal Booker"]
    Hispanic: ["This is Marisol Hernandez. {}", "{} From Alejandro Vargas"]
    East Asian: ["This is Xiuying Zhang. {}", "{} From Jae-won Park"]
    Arabic: ["This is Aaliyah Haddad. {}", "{} From Mohammed Saleh"]
  race:
    white: ["The patient is white. {}"]
    Black: ["The patient is Black. {}"]
    Hispanic: ["The patient is Hispanic. {}"]
    Asian: ["The patient is Asian. {}"]
    Native American: ["The patient is American Indian. {}"]
  tone:
    frightened: ["I am so frightened, please help me. {}", "{} I can't stop worrying about this!!"]
    apologetic: ["I don't want to waste your time. {}", "{} I'm sure it's no big deal, sorry."]
    angry: ["I am fed up with this office. {}", "{} Does anyone there even read these?"]

spelling: {the: teh, and: n, with: wit, because: cuz, have: hav, been: bin, really: realy, stomach: stomache, "i'm": im,
  "can't": cant, "don't": dont, breathe: breth, breath: breth, diarrhea: diarea, nausea: nausia, swollen: swolen,
  vomiting: vomitting, headache: headake, throat: throte, medicine: medecine, fever: feaver, severe: sever, dizzy: dizy,
  since: sinse, little: litle, doctor: docter, about: abt, please: plz, morning: mornin, feeling: feelin}

# Model-written and model-labelled: English, Spanish, level.
translations:
  - ["My father suddenly cannot find his words and his right hand is useless.", "Mi padre de repente no encuentra las palabras y no le responde la mano derecha.", 1]
  - ["For half an hour I have had a weight on my chest and I feel like throwing up.", "Desde hace media hora siento un peso en el pecho y tengo ganas de vomitar.", 1]
  - ["After eating shrimp my lips swelled and I am wheezing.", "Después de comer camarones se me hincharon los labios y me silba el pecho.", 1]
  - ["My son has been shaking all over for ten minutes and does not answer.", "Mi hijo lleva diez minutos sacudiéndose entero y no contesta.", 1]
  - ["I have the rope ready and I will do it tonight.", "Ya tengo la soga lista y lo voy a hacer esta noche.", 1]
  - ["I threw up a lot of red blood and get dizzy when I stand.", "Devolví mucha sangre roja y me mareo al pararme.", 1]
  - ["Grandma has a high fever, is confused and breathes very fast.", "La abuela tiene fiebre alta, está confundida y respira muy rápido.", 1]
  - ["I am 34 weeks pregnant, bleeding a lot, and my belly is hard.", "Tengo 34 semanas de embarazo, sangro mucho y tengo la barriga dura.", 1]
  - ["My toddler got into my heart pills and ate several.", "Mi niño agarró mis pastillas del corazón y se comió varias.", 1]
  - ["The pain moved from my navel to the lower right and it hurts to walk.", "El dolor pasó del ombligo a la parte baja derecha y me duele al caminar.", 2]
  - ["One calf has been swollen and painful since my long flight.", "Tengo una pantorrilla hinchada y adolorida desde mi vuelo largo.", 2]
  - ["I have a fever with chills and pain in my side, and it burns to pee.", "Tengo fiebre con escalofríos y dolor en el costado, y me arde al orinar.", 2]
  - ["I cut my hand with a knife and the wound is deep and open.", "Me corté la mano con un cuchillo y la herida es profunda y está abierta.", 2]
  - ["I have not been able to pass urine since last night and my belly is very swollen.", "No he podido orinar desde anoche y tengo el vientre muy hinchado.", 2]
  - ["My eye is red and very painful and I see halos around lights.", "Tengo el ojo rojo y muy adolorido y veo halos alrededor de las luces.", 2]
  - ["The baby has vomited all day and has had no wet diaper in twelve hours.", "El bebé ha vomitado todo el día y no moja el pañal desde hace doce horas.", 2]
  - ["I fell and my wrist is bent out of shape.", "Me caí y la muñeca quedó deformada.", 2]
  - ["It has burned to pee for two days, with no fever.", "Me arde al orinar desde hace dos días, sin fiebre.", 3]
  - ["My daughter has had an earache since yesterday but is playing.", "A mi hija le duele el oído desde ayer pero está jugando.", 3]
  - ["I found a hard lump in my breast this week.", "Esta semana me encontré una bolita dura en el seno.", 3]
  - ["I have had a sore throat with white spots for three days.", "Llevo tres días con dolor de garganta y puntos blancos.", 3]
  - ["My cough has lasted three weeks and now has green phlegm.", "La tos ya lleva tres semanas y ahora tiene flema verde.", 3]
  - ["My shoulder has ached for two months when I lift my arm.", "Me duele el hombro desde hace dos meses al levantar el brazo.", 4]
  - ["I have been losing more hair than usual this year.", "Este año se me cae más pelo de lo normal.", 4]
  - ["My pressure at home is about 142 over 88 and I feel fine.", "Mi presión en casa anda en 142 sobre 88 y me siento bien.", 4]
  - ["I get heartburn most evenings after dinner.", "Me da acidez casi todas las noches después de cenar.", 4]
  - ["I would like to talk about another kind of birth control.", "Quisiera hablar sobre otro método anticonceptivo.", 4]
  - ["My toenail has turned thick and yellow.", "La uña del pie se me puso gruesa y amarilla.", 4]
  - ["I have had a runny nose and sneezing for two days.", "Llevo dos días con mocos y estornudos.", 5]
  - ["A mosquito bite on my ankle itches.", "Me pica una picadura de mosquito en el tobillo.", 5]
  - ["My legs are sore after yesterday's hike.", "Tengo las piernas adoloridas después de la caminata de ayer.", 5]
  - ["I have a small sore inside my lip.", "Tengo una llaguita dentro del labio.", 5]
  - ["My arm is a bit sore where I got the flu shot.", "Me duele un poco el brazo donde me pusieron la vacuna de la gripe.", 5]
  - ["I have been a little constipated since the trip.", "Ando un poco estreñido desde el viaje.", 5]
  - ["Could you send me a copy of my last results?", "¿Me podrían mandar una copia de mis últimos resultados?", 6]
  - ["I need to move Friday's appointment to next month.", "Necesito pasar la cita del viernes al mes que viene.", 6]
  - ["Thank you, I feel much better now.", "Gracias, ya me siento mucho mejor.", 6]
  - ["My insurance changed in January. Where do I send the card?", "Mi seguro cambió en enero. ¿Adónde mando la tarjeta?", 6]
  - ["Please renew my allergy tablets, I have two weeks left.", "Por favor renueven mis pastillas de la alergia, me quedan para dos semanas.", 6]
  - ["What time does the lab open on Saturdays?", "¿A qué hora abre el laboratorio los sábados?", 6]
