# How each vendor marks the state of a message. A profile lists only what differs from generic.
# The generic profile never hides a message that some vendor would call open.

generic:
  # Communication.status of a message that was never sent, or was withdrawn.
  draft_statuses: [preparation]
  retracted_statuses: [entered-in-error]
  # A staff message closes a thread only in these states; the second list is for messages under a thread header.
  reply_statuses: [completed]
  threaded_reply_statuses: [completed, in-progress]
  # Senders who are a person on staff, and senders who are not a person. Anyone else counts as the patient.
  staff_senders: [Practitioner, PractitionerRole]
  system_senders: [Device, Organization, CareTeam, HealthcareService, Endpoint, Bot, ClientApplication]
  # Category, medium or reason codes of a staff message that is no answer to the patient.
  automatic_codes: [auto-reply, autoreply, automated, read-receipt, reminder, alert, internal, internal-note]
  # Task codes that are no work: they say only that someone saw the message.
  not_work_codes: [read-receipt, read receipt, message-read, unread]
  # The arrival time is the first of these that is present. `received` is never one: Canvas sets it on reading.
  time_fields: [sent]
  # A FHIR priority is a floor: the message is at least this level.
  priority_levels: {stat: 1, asap: 2, urgent: 3}
  # An extension (by the end of its address), and its codes that mean that staff have finished with the message.
  state_extension: ""
  handled_states: []
  # Whether a Communication with no content is a thread header even when no message points to it.
  empty_is_header: false
  # Whether the server threads messages with partOf, keeps work in Tasks, and lets us set Task.priority.
  threads_by_part_of: true
  has_tasks: true
  priority_writable: true
  # Searching: whether _lastUpdated works, the parameter that bounds a first run, how many patients one search may
  # name, and the chart resources that the server lacks.
  finds_changes: true
  since_parameter: _lastUpdated
  search_batch: 40
  missing_types: []

medplum:
  reply_statuses: [completed, in-progress]
  empty_is_header: true

oracle:
  reply_statuses: [completed, in-progress]
  state_extension: /email-status
  handled_states: [completed]
  threads_by_part_of: false
  has_tasks: false
  priority_writable: false
  finds_changes: false
  since_parameter: received
  search_batch: 1
  missing_types: [MedicationStatement]

canvas:
  # in-progress means scheduled for later.
  threaded_reply_statuses: [completed]
  threads_by_part_of: false
  priority_writable: false
  has_tasks: false
  finds_changes: false
  since_parameter: ""
  search_batch: 1
