"""The figures: what each one shows (`accuracy`, `errors`, `people`), and how it is drawn (`drawing`)."""
