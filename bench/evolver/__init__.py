"""Makes small random projects, edits them, and compares tia with CTest.

    seed ──► Case ──► Tree ──► Truth and Answers ──► Findings ──► a smaller Case
       generate   render      play                judge        shrink

A project is made of parts. Each has a shape from `shapes/`, and one test that compares the part's number with the
expected one. Each place that can be edited is a knob, so the files follow from the knobs and the expected numbers. A
step repairs the tests that the last step broke, and turns some knobs.
"""
