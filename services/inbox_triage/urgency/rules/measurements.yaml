# Vital signs and lab results, which the model is helped to read: a grade in words is put after each value.
# The grades are hints to the model, and set no level. No clinician has reviewed them.
#
#   names    what the measure is called, in English or Spanish
#   scales   one for each unit; the first that holds the value is used. Each is six numbers:
#            the least value that makes sense, critically low under, low under, high from, critically high from, the most
#   adults   the grades hold only from the age of 12
grades: [critically low, low, normal, high, critically high]

# Up to four of these may stand between a name and its value.
links: >-
  is|was|are|were|has|been|of|at|to|my|his|her|the|a|levels?|count|rate|reading|readings|reads|read|says|said|shows|showed|came|back|went|up|down|now|still|only|just|about|around|like|today|hit|reached|dropped|spiked|es|de|en|esta|está|tengo|tiene

# A number that one of these follows is no measurement.
not_units: >-
  days?|d|weeks?|wks?|months?|years?|yrs?|yo|hours?|hrs?|h|minutes?|mins?|times|x|am|pm|units?|tablets?|pills?|meq(?!/)|mg(?!/)|mcg|lbs?|kg|l|lpm|liters?|d[ií]as?|semanas?|mes(?:es)?|años?|horas?|veces

# The upper number of a blood pressure, which needs no name.
pressure: {adults: true, scales: [[50, 88, 96, 140, 185, 280]]}

measures:
  - names: heart ?rate|pulse|hr|p(?!\d)|heart ?beat|pulso|frecuencia card[ií]aca
    adults: true
    scales: [[20, 40, 52, 101, 130, 280]]
  - names: respiratory rate|respirations|resps?|rr
    adults: true
    scales: [[4, 9, 11, 22, 30, 80]]
  - names: oxygen|o2|spo2|sao2|sats?|(?<!iron )(?<!transferrin )saturation|pulse ox|ox[ií]geno|saturaci[oó]n
    scales: [[50, 90, 95, 101, 101, 100]]
  - names: temp|temperature|t|tmax|fever|temperatura|fiebre|calentura
    scales: [[30, 35, 35.6, 38, 40, 44], [88, 95, 96, 100.4, 104, 110]]
  - names: sugars?|glucose|bg|bgl|bs|fsbs|fsbg|cbg|az[uú]car|glucosa
    scales: [[0.8, 3, 3.9, 10, 22, 33], [33, 54, 70, 180, 400, 1500]]
  - names: ha?emoglobin|hgb|hb|hemoglobina
    scales: [[2, 7.5, 11.5, 17.6, 20, 24], [30, 75, 115, 176, 200, 240]]
  - names: platelets?|plts?|plaquetas
    scales: [[1, 30, 140, 451, 1000, 1999], [2000, 30000, 140000, 451000, 1000000, 3000000]]
  - names: wbc|white (?:blood )?(?:cells?|count)|leuko?cytes?|leucocitos
    scales: [[0.1, 1.5, 3.8, 11.5, 25, 400], [401, 1500, 3800, 11500, 25000, 400000]]
  - names: anc|absolute neutrophils?
    scales: [[0.01, 0.6, 1.5, 8, 25, 60], [61, 600, 1500, 8000, 25000, 60000]]
  - names: potassium|(?<!vitamin )k\+?|potasio
    scales: [[1.2, 2.9, 3.5, 5.3, 6, 9.5]]
  - names: sodium|na\+?|sodio
    scales: [[100, 125, 134, 147, 156, 185]]
  - names: calcium|calcio
    scales: [[1, 1.75, 2.1, 2.65, 3.2, 4.2], [5.6, 7, 8.4, 10.6, 13, 20]]
  - names: bicarbonate|bicarb|hco3
    scales: [[2, 15, 21, 31, 40, 55]]
  - names: creatinine|creat|cr|creatinina
    scales: [[0.2, 0, 0, 1.4, 4, 25], [30, 0, 0, 124, 350, 2000]]
  - names: e?gfr
    scales: [[1, 15, 60, 200, 200, 199]]
  - names: crp|c-reactive protein
    scales: [[0, 0, 0, 10, 100, 700]]
  - names: lactate|lactic acid
    scales: [[0.2, 0, 0, 2.1, 4, 25]]
  - names: inr
    scales: [[0.7, 0, 0, 3.6, 6, 25]]
  - names: alt|ast|sgpt|sgot
    scales: [[3, 0, 0, 50, 500, 20000]]
  - names: lipase|lipasa
    scales: [[3, 0, 0, 100, 500, 30000]]
  - names: ck|cpk|creatine kinase
    scales: [[10, 0, 0, 300, 5000, 300000]]
  - names: gcs
    scales: [[3, 13, 15, 16, 16, 15]]
