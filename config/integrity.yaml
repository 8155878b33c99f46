# Code that analyses study data. See docs/modes.md#research-integrity.

projects:
  # The analysis is fixed, and only gets faster. Nothing here can read the data.
  - path: ~/work/trial
    integrity: confirmatory
    study_data: ["~/data/trial-2026"]
    analysis_plan: ["preregistration.md", "src/model.py"]
    benchmarks: ["python3 -m pytest -q"]  # On made-up data.

  # An open search. Winners land on exploratory/survey, and every variant is listed in multiverse.md.
  - path: ~/work/survey
    integrity: exploratory
    link: ["data"]
    scope: ["features.py"]
    metric: {command: python3 evaluate.py, name: cv_auc, direction: higher}
