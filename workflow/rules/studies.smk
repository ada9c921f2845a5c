# A rule for each step that the files in src/usps_srm/studies/ describe.

STUDIES = {name: registry.study(name) for name in registry.ids_in("studies")}
STUDY_TABLES = {
    name: [RUN.folder / table for table in study.tables] for name, study in STUDIES.items()
}
STUDY_FILES = [path for name in CONFIG.studies for path in STUDY_TABLES[name]]

for STEP in [step for study in STUDIES.values() for step in study.steps(PLAN)]:

    rule:
        name:
            STEP.rule
        input:
            unpack(later(STEP.inputs)),
        output:
            **STEP.outputs,
        log:
            RUN.log_file(STEP.rule),
        priority: int(STEP.seconds)  # long ones first, so that short ones fill the cores at the end
        localrule: not STEP.seconds
        threads: 1
        resources:
            mem_mb=memory_mb(STEP.memory_mb),
            runtime=minutes(STEP.seconds),
        params:
            job=call(STEP.path, STEP.settings, STEP.code),
        shell:
            DO_JOB
