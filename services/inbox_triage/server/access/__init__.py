"""Who may come in: TLS, API keys, OIDC tokens and the portal's sign-in."""
