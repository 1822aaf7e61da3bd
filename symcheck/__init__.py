"""The names that a spec imports.

symcheck reads a spec and never runs it. These names exist so that a spec is also a module that
Python imports and that editors complete. They load on first use, to keep start-up quick.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from symcheck.vocabulary import *  # noqa: F403

SPEC_NAMES = (  # noqa: SIM905
    "BFloat16 Float16 Float32 Float64 "
    "Fin Nat Real Tensor assume grad refuted sizes theorem traced "
    "accepts after defined evaluating floating initial on_ranks seeded state "
    "distinct exists exp finite forall implies log monus relu sqrt "
    "acos asin atan ceil cos erf floor pi sin tan trunc "
    "arange argmax argmin cat clamp cumsum diag dot eye flatten flip full log_softmax logsumexp "
    "matmul maximum mean minimum norm ones ones_like outer prod reshape sigmoid sign softmax "
    "square stack std tanh tensor trace transpose tril triu unsqueeze var where zeros zeros_like"
).split()

if not TYPE_CHECKING:
    __all__ = SPEC_NAMES

    def __getattr__(name: str) -> object:
        if name not in SPEC_NAMES:
            raise AttributeError(f"module 'symcheck' has no attribute {name!r}")
        from symcheck import vocabulary

        return getattr(vocabulary, name)

    def __dir__() -> list[str]:
        return [*globals(), *SPEC_NAMES]
