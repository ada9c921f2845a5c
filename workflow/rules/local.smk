STUDY_FILES = [path for study in CONFIG.studies for path in STUDY_OUTPUTS.get(study, [])]
