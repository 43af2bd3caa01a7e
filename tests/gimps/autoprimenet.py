"""Puts quern's lines through AutoPrimeNet's own parsers: autoprimenet.py SOURCE RESULTS WORK-FILE

Only the parsers' definitions are taken from SOURCE. Nothing else of it runs, and they are given no way to a network.
"""
import ast
import json
import math
import re
import sys
from unittest import mock

WANTED = {"PRIMENET", "Assignment", "WORK_PATTERN", "RESULT_PATTERN", "MAX_PRIMENET_EXP", "CUDA_RESULT_PATTERN", "parse_assignment",
          "output_assignment", "parse_result", "exponent_to_str", "assignment_to_str"}


def name_of(node):
    return getattr(node.targets[0], "id", None) if isinstance(node, ast.Assign) else getattr(node, "name", None)


def load_parsers(path):
    with open(path, encoding="utf-8") as file:
        tree = ast.parse(file.read())
    tree.body = [node for node in tree.body if name_of(node) in WANTED or re.fullmatch("[A-Z][A-Za-z1]+_RE", str(name_of(node)))]
    names = {"re": re, "json": json, "log2": math.log2, "Decimal": float, "SCRIPT": {}, "SEC": mock.Mock(),
             "config": mock.Mock(), "args": mock.Mock(user_id="ann", computer_id="attic", no_report_100m=False),
             "digits": lambda _: 0, "is_prime": lambda _: True, "is_known_mersenne_prime": lambda _: True}
    exec(compile(tree, path, "exec"), names)
    return names


def main(source, results, work_file):
    parsers = load_parsers(source)
    with open(results, encoding="utf-8") as lines:
        for line in lines:
            log = mock.Mock()
            parsers["parse_result"](log, ".", 0, results, line)
            assert not log.error.called and not log.warning.called, log.mock_calls
            print("sent:" if parsers["RESULT_PATTERN"].search(line) else "dropped:", log.info.call_args_list[0].args[1])
    with open(work_file, encoding="utf-8") as lines:
        for line in lines:
            print("respelled:", parsers["output_assignment"](parsers["parse_assignment"](line.strip())))


main(*sys.argv[1:])
