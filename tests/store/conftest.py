from tests.postgres import postgres, store_settings  # noqa: F401
