"""FHIR to records, the EHR connector and write-back."""
