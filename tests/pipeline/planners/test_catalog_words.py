"""Whose column a figure is, where a value ends, and requests of little but the catalog's words."""

import pytest

from appliance.pipeline.planners.interface import NotADataTask
from tests.pipeline.planners import store
from tests.pipeline.planners.asking import outcome, question, sql

ENT = "Ear, Nose and Throat"


def clinic(**department):
    kinds = {"meanings": {"E": ["emergency"], "I": ["inpatient"], "M": ["morning"]}}
    return store.catalog(
        [
            store.dataset(
                "visits",
                "visit_id bigint, patient_id bigint, doctor_id bigint, department string,"
                " kind string, cost double 费用",
                {"department": department, "kind": kinds},
            ),
            store.dataset(
                "prescriptions",
                "prescription_id bigint, visit_id bigint, drug string, dose int",
                aliases=["处方"],
            ),
            store.dataset("doctors", "id bigint, specialty string"),
            store.dataset("patients", "patient_id bigint, city string, age int"),
        ]
    )


CLINIC = clinic()


@pytest.mark.parametrize(
    ("request_", "column"),
    [
        ("max cost of prescriptions", "visits.cost"),
        ("min and max cost of prescriptions by drug", "visits.cost"),
        ("max cost in prescriptions", "visits.cost"),
        ("max cost of prescription 42", "visits.cost"),
        ("max cost of prescriptions for emergency visits", "visits.cost"),
        ("top 5 prescriptions by cost", "visits.cost"),
        ("list drug and cost of prescriptions", "visits.cost"),
        ("count prescriptions with cost over 100", "visits.cost"),
        ("处方的最高费用", "visits.cost"),
        ("max age of doctors with specialty 'x' in visits", "patients.age"),
    ],
)
def test_a_figure_is_not_taken_from_another_dataset(request_, column):
    assert column in question(request_, CLINIC).candidates


@pytest.mark.parametrize(
    ("request_", "part"),
    [
        ("max visit cost of prescriptions", "max(visits.cost)"),
        ("max cost of visits in prescriptions", "max(visits.cost)"),
        ("count prescriptions with visit cost over 100", "visits.cost > 100"),
        ("max dose of prescriptions by department", "GROUP BY visits.department"),
        ("total cost by city", "sum(visits.cost)"),
        ("total cost of visits of patient 42", "patient_id = 42"),
        ("count visits with age over 60", "patients.age > 60"),
    ],
)
def test_a_join_that_was_asked_for_is_made(request_, part):
    assert part in sql(request_, CLINIC)


@pytest.mark.parametrize(
    "department",
    [
        {"meanings": {ENT: ["ent"], "Ear": ["otology"], "Cardiology": ["heart"]}},
        {"description": f"One of Cardiology, Ear, '{ENT}'"},
        {"description": f'Unit: "General Surgery", "{ENT}" or "Cardiology".'},
        {"description": f"Unit: Cardiology; {ENT}; General Surgery"},
        {"description": f"Unit: Cardiology | {ENT}"},
    ],
)
@pytest.mark.parametrize(
    "request_",
    [
        f"count visits where department is {ENT}",
        f"count visits in {ENT}",
        "count ear, nose, and throat visits",
        "count visits with department Ear, Nose & Throat",
        f"count visits with department in (Cardiology, {ENT})",
    ],
)
def test_the_longest_listed_value_wins(department, request_):
    query = sql(request_, clinic(**department)).lower()
    assert f"'{ENT.lower()}'" in query
    assert "'ear'" not in query


@pytest.mark.parametrize("department", [{}, {"description": f"Unit: Cardiology, {ENT}"}])
@pytest.mark.parametrize(
    "said", [f"is {ENT}", f"in ({ENT})", f"is {ENT} or Urology", "is Nose and Throat"]
)
def test_what_may_be_one_value_is_asked_about(department, said):
    asked = question(f"count visits where department {said}", clinic(**department))
    assert "one value" in asked.question


@pytest.mark.parametrize("said", ["Accident and Emergency", "accident and emergency", "A and E"])
def test_a_value_does_not_end_in_a_condition_on_another_column(said):
    asked = question(f"count visits where department is {said}", CLINIC)
    assert asked.candidates == [f'"{said}"']


@pytest.mark.parametrize(
    ("said", "part"),
    [
        ("is Paris, Rome or Oslo", "('paris', 'rome', 'oslo')"),
        ("in (Paris, Rome)", "('paris', 'rome')"),
        ("is NYC and LA", "('nyc', 'la')"),
        ("is 'Paris' and 'Rome'", "('Paris', 'Rome')"),
        ('is "Paris, Texas"', "= 'Paris, Texas'"),
    ],
)
def test_a_clear_list_needs_no_question(said, part):
    assert part in sql(f"count patients where city {said}", CLINIC)


@pytest.mark.parametrize(
    "request_", ["cheapest drug", "popular drugs", "drug?", "any emergency", "最贵的 drug"]
)
def test_a_terse_request_is_about_data(request_):
    assert not isinstance(outcome(request_, CLINIC), NotADataTask)


@pytest.mark.parametrize(
    "request_", ["good morning", "I see", "cheapest flight", "Paris is a lovely city"]
)
def test_terse_talk_is_not(request_):
    assert isinstance(outcome(request_, CLINIC), NotADataTask)
