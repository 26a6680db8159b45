"""When a request that is safe to repeat is sent again."""

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    retry_if_result,
    stop_after_attempt,
    wait_exponential,
)

from appliance.upstream.connections import ConnectionLost
from appliance.upstream.response import Response

BUSY = frozenset({429, 502, 503, 504})


def retrying(first_pause: float, longest_pause: float) -> AsyncRetrying:
    """Twice, unless the server asks for more than the longest pause. The last outcome stands."""
    backoff = wait_exponential(first_pause, exp_base=5)

    def is_passing(response: Response) -> bool:
        return response.status in BUSY and response.pause_asked <= longest_pause

    def pause(state: RetryCallState) -> float:
        answered = state.outcome and not state.outcome.failed and state.outcome.result()
        return max(backoff(state), answered.pause_asked if answered else 0)

    return AsyncRetrying(
        retry=retry_if_exception_type(ConnectionLost) | retry_if_result(is_passing),
        stop=stop_after_attempt(3),
        wait=pause,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )


DURING_A_CALL = retrying(0.05, longest_pause=1)
DURING_A_RUN = retrying(1, longest_pause=60)
