"""python run_solver.py SETTING SECONDS FILE...: prints a solver's answer to each SMT-LIB file."""

import resource
import sys

SETTINGS = {
    "z3": [],
    "cvc5": [],
    "cvc5+ind": ["quant-ind"],
    "cvc5+ind+conj": ["quant-ind", "conjecture-gen"],
    "cvc5+ind+nl": ["quant-ind", "nl-ext-tplanes", "nl-cov"],
}
BEST = "cvc5+ind+nl"
MEMORY = 3 * 2**30


def by_z3(script):
    import z3

    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), script)


def by_cvc5(script, options):
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for option in options:
        solver.setOption(option, "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said


def main(setting, seconds, *paths):
    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), int(seconds)))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for path in paths:
        with open(path) as file:
            script = file.read()
        answer = by_z3(script) if setting == "z3" else by_cvc5(script, SETTINGS[setting])
        print(answer.strip(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
