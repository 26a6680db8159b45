"""A model as a planner. Its steps go through the same check as an agent's."""

import asyncio
from typing import Any, Literal

from pydantic import ValidationError

from appliance.config.model import Model, models_for
from appliance.config.revision import Revision
from appliance.cutting import shortened
from appliance.masking import Masker
from appliance.pipeline.plan import Problem, Refused
from appliance.pipeline.planners import model_prompt
from appliance.pipeline.planners.interface import (
    Brief,
    NeedsContext,
    NotADataTask,
    Outcome,
    Planner,
    PlannerFailed,
)
from appliance.upstream.models import Answer, Message, ModelClients, ModelFailed

REPAIR_ROUNDS = 2
REMARKS = 10
REMARK_CHARACTERS = 500


class _Reply(Answer):
    status: Literal["ready", "needs_context", "not_a_data_task"] = "ready"
    steps: list[Any] | None = None
    assumptions: list[str] | None = None
    question: str | None = None
    candidates: list[str] | None = None


def model_planners(revision: Revision, clients: ModelClients, masker: Masker) -> list[Planner]:
    return [ModelPlanner(m, clients, masker) for m in models_for("planner", revision.models)]


class ModelPlanner:
    def __init__(self, model: Model, clients: ModelClients, masker: Masker) -> None:
        self.name = f"model:{model.id}"
        self._model = model
        self._clients = clients
        self._masker = masker

    async def plan(self, brief: Brief) -> Outcome:
        messages = await asyncio.to_thread(model_prompt.opening, brief, self._masker)
        for _ in range(1 + REPAIR_ROUNDS):
            reply = await self._ask(messages)
            outcome = await asyncio.to_thread(self._judge, reply, brief)
            if not isinstance(outcome, Refused):
                return outcome
            messages += model_prompt.repair(reply, outcome.problems, self._masker)
            problem = outcome.problems[0]
        raise PlannerFailed(
            f"its answer was still refused after {REPAIR_ROUNDS} repair rounds "
            f"({problem.code}): {self._remark(problem.message)}"
        )

    async def _ask(self, messages: list[Message]) -> str:
        try:
            return await self._clients.chat(self._model, messages, model_prompt.answer_schema())
        except ModelFailed as error:
            raise PlannerFailed(self._remark(error.reason)) from error

    def _judge(self, text: str, brief: Brief) -> Outcome:
        try:
            reply = _Reply.model_validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            return _malformed(" ".join([*map(str, fault["loc"]), fault["msg"]]))
        if reply.status == "not_a_data_task":
            return NotADataTask()
        if reply.status == "ready":
            return brief.check(reply.steps or [], self.name, self._remarks(reply.assumptions))
        if not (question := self._remark(reply.question or "")):
            return _malformed("needs_context needs a question")
        return NeedsContext(question=question, candidates=self._remarks(reply.candidates))

    def _remarks(self, texts: list[str] | None) -> list[str]:
        return list(filter(None, map(self._remark, (texts or [])[:REMARKS])))

    def _remark(self, text: str) -> str:
        return shortened(self._masker.text(text.strip()), REMARK_CHARACTERS)


def _malformed(fault: str) -> Refused:
    message = f"It is not the JSON that was asked for: {fault}."
    hint = "Answer with one JSON object, in one of the three forms."
    return Refused(problems=[Problem(code="invalid_answer", message=message, hint=hint)])
