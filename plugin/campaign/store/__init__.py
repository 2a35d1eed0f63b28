"""The ledger. All SQL of a campaign is in this package."""
