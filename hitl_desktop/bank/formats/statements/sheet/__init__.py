"""Tables from CSV, workbooks and QIF. Each one's layout is worked out from what it holds."""
