"""Made-up hospital exports in the shapes of OMOP and of Synthea."""

import uuid

import numpy as np
import pandas as pd

_DIAGNOSES, _TESTS = 200_000 + 37 * np.arange(40), 3_000_000 + 11 * np.arange(6)
_KEYS = (
    "person_id",
    "visit_occurrence_id",
    "condition_occurrence_id",
    "measurement_id",
    "location_id",
)
_PROVIDERS = 30


def omop(people, seed):
    """Every key counts from 1. Measurements have a visit and no person."""
    rng, persons = np.random.default_rng(seed), np.arange(1, people + 1)
    visitors = np.repeat(persons, 1 + rng.poisson(2, people))
    visits = np.arange(1, len(visitors) + 1)
    starts = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(1800, size=len(visits)), "D")
    diagnosed, measured = (np.repeat(visits, rng.poisson(mean, len(visits))) for mean in (0.8, 0.7))
    tables = {
        "PERSON": {
            "person_id": persons,
            "gender_concept_id": rng.choice([8507, 8532], people),
            "year_of_birth": rng.integers(1935, 2005, people),
            "location_id": rng.permutation(persons),
        },
        "LOCATION": {
            "location_id": persons,
            "latitude": rng.normal(45, 1, people).round(3),
            "longitude": rng.normal(3, 1, people).round(3),
        },
        "VISIT_OCCURRENCE": {
            "visit_occurrence_id": visits,
            "person_id": visitors,
            "visit_concept_id": rng.choice([9201, 9202, 9203], len(visits)),
            "visit_start_date": starts,
            "visit_end_date": starts + pd.to_timedelta(rng.geometric(0.3, len(visits)) - 1, "D"),
            "provider_id": rng.integers(1, _PROVIDERS + 1, len(visits)),
        },
        "CONDITION_OCCURRENCE": {
            "condition_occurrence_id": np.arange(1, len(diagnosed) + 1),
            "person_id": visitors[diagnosed - 1],
            "condition_concept_id": rng.choice(_DIAGNOSES, len(diagnosed)),
            "condition_start_date": starts[diagnosed - 1],
            "visit_occurrence_id": diagnosed,
        },
        "MEASUREMENT": {
            "measurement_id": np.arange(1, len(measured) + 1),
            "visit_occurrence_id": measured,
            "measurement_concept_id": rng.choice(_TESTS, len(measured)),
            "value_as_number": rng.lognormal(3, 0.5, len(measured)).round(1),
        },
        "NOTE": {"note_id": [], "person_id": [], "note_text": []},
        "COST": {"cost_id": [], "total_charge": []},
    }
    return {name: pd.DataFrame(columns) for name, columns in (tables | _lookups()).items()}


def _lookups():
    concepts = [8507, 8532, 9201, 9202, 9203, *_DIAGNOSES, *_TESTS]
    providers = np.arange(1, _PROVIDERS + 1)
    return {
        "PROVIDER": {
            "provider_id": providers,
            "provider_name": [f"Practice {chr(64 + n % 26 + 1)}{n}" for n in providers],
            "year_of_birth": 1950 + providers,
        },
        "CONCEPT": {
            "concept_id": concepts,
            "concept_name": [f"Concept {n}" for n in concepts],
            "valid_start_date": "1970-01-01",
        },
    }


def as_synthea(tables, seed):
    """The same people, with UUIDs under headers that differ from table to table."""
    rng = np.random.default_rng(seed)

    def new_keys(values):
        return {value: str(uuid.UUID(bytes=rng.bytes(16))) for value in values}

    person, visit = tables["PERSON"], tables["VISIT_OCCURRENCE"]
    condition, measurement = tables["CONDITION_OCCURRENCE"], tables["MEASUREMENT"]
    patients, stays = new_keys(person["person_id"]), new_keys(visit["visit_occurrence_id"])
    providers = {n: str(uuid.UUID(int=n * 7**40)) for n in tables["PROVIDER"]["provider_id"]}
    columns = {
        "patients": {
            "Id": person["person_id"].map(patients),
            "BIRTHYEAR": person["year_of_birth"],
            "GENDER": person["gender_concept_id"].map({8507: "M", 8532: "F"}),
        },
        "encounters": {
            "Id": visit["visit_occurrence_id"].map(stays),
            "START": visit["visit_start_date"],
            "STOP": visit["visit_end_date"],
            "PATIENT": visit["person_id"].map(patients),
            "PROVIDER": visit["provider_id"].map(providers),
        },
        "claims": {
            "Id": condition["condition_occurrence_id"].map(new_keys(condition.iloc[:, 0])),
            "PATIENTID": condition["person_id"].map(patients),
            "APPOINTMENTID": condition["visit_occurrence_id"].map(stays),
            "DIAGNOSIS1": condition["condition_concept_id"],
            "SERVICEDATE": condition["condition_start_date"],
        },
        "observations": {
            "ENCOUNTER": measurement["visit_occurrence_id"].map(stays),
            "CODE": measurement["measurement_concept_id"],
            "VALUE": measurement["value_as_number"],
        },
        "providers": {"Id": list(providers.values()), "NAME": tables["PROVIDER"]["provider_name"]},
    }
    return {name: pd.DataFrame(table) for name, table in columns.items()}


def renumbered(tables, seed, most_days=0):
    """Every key counts from 1 again, in a new order, and each person's dates move together."""
    rng, numbers = np.random.default_rng(seed), {}
    for key in _KEYS:
        values = {value for table in tables.values() for value in table.get(key, ())}
        numbers[key] = dict(zip(sorted(values), rng.permutation(len(values)) + 1, strict=True))
    days = {person: rng.integers(-most_days, most_days + 1) for person in numbers["person_id"]}
    changed = {}
    for name, table in tables.items():
        table = table.copy()
        for column in table.filter(like="_date") if "person_id" in table else ():
            table[column] = pd.to_datetime(table[column]) + pd.to_timedelta(
                table["person_id"].map(days), "D"
            )
        keys = [key for key in _KEYS if key in table]
        table = table.assign(**{key: table[key].map(numbers[key]) for key in keys})
        changed[name] = table.sort_values(keys[0], ignore_index=True) if keys else table
    return changed


def read_folder(folder, **options):
    return {file.stem: pd.read_csv(file, **options) for file in sorted(folder.glob("*.csv"))}
