from tests.fhir.helpers import ehr, listen, medplum  # noqa: F401
