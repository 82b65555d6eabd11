# Which openings to put ten candidates forward for. All three tables are made up.
source: {path: resumes.csv, id: resume_id, label: headline}
target: {path: openings.csv, id: opening_id, label: title, where: "status = 'open'"}
exclude: {path: applications.csv, source: resume_id, target: opening_id}  # already applied for
within: [country]
differ: [employer]      # never the candidate's own employer
max_distance: 0.5       # a short list is better than a poor match
k: 3
at_most: {employer: 1}  # one application to each employer
capacity: interviews    # no more candidates than an opening has interviews
metric: manhattan

attributes:
  skills: {type: tags, measure: coverage, coverage_of: target, weight: 3}  # of the skills that the opening asks for
  work: {type: text, source: [headline, summary], target: [title, description], weight: 2}  # or type: meaning
  pay: {type: interval, source: [pay_from, pay_to], target: [pay_from, pay_to], leniency: 0.25, missing: skip}
  dates: {type: interval, source: [free_from, free_until], target: [starts, ends], required: true, weight: 0}
  place: {type: location, lat: lat, lon: lon, max_km: 150, missing: skip}  # a remote opening has no place
  seniority: {type: ordinal, levels: [junior, mid, senior, lead], required: 0.4}  # at most one level away
