"""Asking a model for JSON, with a bounded repair of malformed replies."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, get_model
from pydantic import BaseModel, ValidationError

from nmrbench.agents.wording import prompt_text
from nmrbench.errors import InputError

Reply = TypeVar("Reply", bound=BaseModel)

# The JSON closes a reply, so a longer one loses only early reasoning.
_LONGEST_REPLY = 50_000
_OBJECT_START = re.compile(r'\{\s*["}]')


class MalformedReplyError(InputError):
    """A reply that cannot be used. The message tells the model why."""


async def ask(
    role: str,
    question: str,
    shape: type[Reply],
    *,
    repairs: int,
    check: Callable[[Reply], None] | None = None,
) -> Reply:
    """Put a question to a model role, whose instructions are the prompt of that name."""
    model = get_model(role=role)
    messages: list[ChatMessage] = [
        ChatMessageSystem(content=prompt_text(role)),
        ChatMessageUser(content=question),
    ]
    while True:
        output = await model.generate(messages)
        try:
            reply = read_reply(output.completion, shape)
            if check:
                check(reply)
        except InputError as fault:
            # A repair only lengthens a conversation that already overflows.
            if not repairs or output.stop_reason == "model_length":
                raise MalformedReplyError(str(fault)) from fault
            repairs -= 1
            if output.completion.strip():
                messages.append(output.message)
            messages.append(ChatMessageUser(content=prompt_text("repair").format(fault=fault)))
        else:
            return reply


def read_reply(text: str, shape: type[Reply]) -> Reply:
    """The last JSON object of a reply, whatever prose, fences or reasoning surround it."""
    fields = _last_object(text.rpartition("</think>")[2][-_LONGEST_REPLY:])
    if fields is None:
        raise MalformedReplyError("It holds no valid JSON object.")
    try:
        return shape.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:5]]
        raise MalformedReplyError(" ".join(faults)) from None


def _last_object(text: str) -> dict[str, object] | None:
    decoder = json.JSONDecoder(strict=False)
    found, position = None, 0
    while start := _OBJECT_START.search(text, position):
        try:
            found, position = decoder.raw_decode(text, start.start())
        except ValueError:
            position = start.start() + 1
        except RecursionError:
            return None
    return found
