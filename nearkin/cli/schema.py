import json


def schema() -> None:
    """Print the job file's JSON Schema, with which an editor completes and checks a job."""
    from nearkin.schemas.job.json_schema import job_schema

    print(json.dumps(job_schema(), indent=2))
