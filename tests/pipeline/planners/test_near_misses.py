"""Requests that a likely reading would answer with another question's result."""

import pytest

from tests.pipeline.planners import store
from tests.pipeline.planners.asking import question, sql

TYPES = {"E": ["emergency", "急诊"], "O": ["outpatient"], "I": ["inpatient"]}
CLINIC = store.catalog(
    [
        store.dataset(
            "visits",
            "visit_id bigint, patient_id bigint, doctor_id bigint,"
            " department string 科室, cost double 费用,"
            " wait_minutes int, kind string, diagnosis string 诊断, outcome string,"
            " readmitted boolean, visit_date date, due_date date, discharged_at timestamp",
            {"kind": {"meanings": TYPES}},
            aliases=["就诊"],
            partitioned_by=["visit_date"],
        ),
        store.dataset("doctors", "id bigint, specialty string"),
        store.dataset(
            "patients",
            "patient_id bigint, city string 城市, age int 年龄, birth_date date",
            aliases=["患者"],
        ),
    ]
)


@pytest.mark.parametrize(
    ("request_", "asks_about"),
    [
        ("how many departments were busy yesterday", "busy"),
        ("count visits with diagnosis confirmed", "confirmed"),
        ("诊断不明的就诊数", "不明"),
        ("昨天的就诊人数", "人数"),
        ("how many readmitted yesterday", "true"),
        ("how many patients in december", "tells the date"),
        ("count visits with due date in may", "which year"),
        ("count visits this december", "which year"),
        ("count visits from yesterday on", "“on”"),
        ("count visits in the last 2 quarters", "whole quarters"),
        ("count visits since 2024 until march", "which year"),
        ("count patients with age above 60 and below 20", "either"),
        ("patients with no readmitted visits", "one matching row"),
        ("patients not with emergency visits", "one matching row"),
        ("patients with emergency but not inpatient visits", "one matching row"),
        ("departments where all visits are emergency", "all rows"),
        ("all visits but emergency", "left out"),
        ("count emergency, outpatient and inpatient visits", "each value"),
        ("total cost and emergency visits by department", "second figure"),
        ("急诊费用和总费用", "twice"),
        ("所有科室的平均费用", "What part"),
        ("total cost by department and overall", "one for all"),
        ("count visits by readmitted and not readmitted", "one for all"),
        ("count visits discharged last week by day", "which date"),
        ("latest 3 visits discharged last week", "which date"),
        ("patients with age over 60 and their visits", "listed too"),
        ("count doctors with age over 50 in visits", "no column of doctors"),
        ("费用最高的就诊是哪个科室", "single rows"),
        ("cost per wait minutes", "divided"),
        ("patients by age", "sorted by"),
        ("latest cost per patient", "date"),
        ("last 3 patients by age", "date"),
        ("last 3 visits by wait minutes", "one thing"),
        ("when was the max cost", "when"),
        ("which patient has the fewest visits", "without any row"),
        ("lowest cost by department top 3", "come first"),
        ("department with highest cost and lowest wait minutes", "two superlatives"),
        ("average age per patient", "By which column"),
        ("average cost for each visit by department", "By which column"),
        ("每个患者的平均年龄", "By which column"),
    ],
)
def test_it_asks(request_, asks_about):
    assert asks_about in question(request_, CLINIC).question


@pytest.mark.parametrize(
    ("request_", "part"),
    [
        ("count visits with outcome referred", "lower(outcome) = 'referred'"),
        ("有多少科室为内科的就诊", "department = '内科'"),
        ("各城市的患者人数", "SELECT city, count(*)"),
        ("年龄不满18的患者数", "age < 18"),
        ("hi, count patients born before 1960", "birth_date < DATE '1960-01-01'"),
        ("count visits in the previous month", "'2026-02-01' AND DATE '2026-02-28'"),
        ("the 10 most recent visits", "discharged_at FROM visits ORDER BY visit_date DESC"),
        ("the highest cost visit", "FROM visits ORDER BY cost DESC LIMIT 1"),
        ("哪个患者的年龄最大", "FROM patients ORDER BY age DESC LIMIT 1"),
        ("最高费用的就诊", "FROM visits ORDER BY cost DESC LIMIT 1"),
        ("which 3 departments had the highest cost", "DESC, department NULLS LAST LIMIT 3"),
        ("top 5 cities by patients", "GROUP BY city ORDER BY row_count DESC"),
        ("average cost per visit", "SELECT avg(cost) AS avg_cost FROM visits"),
        ("average wait per visit by department", "SELECT department, avg(wait_minutes)"),
        ("the 3 highest ages", "SELECT age FROM patients ORDER BY age DESC LIMIT 3"),
        ("the 3 rows with the highest age", "birth_date FROM patients ORDER BY age DESC LIMIT 3"),
        ("年龄最大的前3条记录", "birth_date FROM patients ORDER BY age DESC LIMIT 3"),
    ],
)
def test_it_plans(request_, part):
    assert part in sql(request_, CLINIC)


def test_a_name_may_begin_with_the_word_for_rows():
    trips = store.catalog([store.dataset("trips", "id bigint, fare double 车费", aliases=["行程"])])
    assert (
        sql("车费最高的3个行程", trips) == "SELECT id, fare FROM trips ORDER BY fare DESC LIMIT 3"
    )
