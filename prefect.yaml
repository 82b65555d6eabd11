# Nightly runs of the examples. docs/scheduling.md has the commands.
# A job's path is relative to the folder in which `prefect deploy` ran.
name: nearkin
prefect-version: 3.10.0

definitions:
  nightly: &nightly
    entrypoint: nearkin.flows.job:run
    work_pool: {name: nearkin}

deployments:
  - <<: *nightly
    name: neighbours
    description: Ranks the recipes for each profile.
    parameters: {job: data/recipes/job.yaml}
    schedules:
      - {cron: "0 2 * * *", timezone: UTC}

  - <<: *nightly
    name: ratings
    description: Recommends films from ratings.
    parameters: {job: data/films/job.yaml}
    schedules:
      - {cron: "30 2 * * *", timezone: UTC}
