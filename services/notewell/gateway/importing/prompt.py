"""The prompt that a person copies into another assistant."""

PROMPT = """\
I am moving to another assistant and want to take my memory with me.
List everything that you have stored about me, and what I have told you in past conversations.

Cover these, each under its own heading:
- Instructions: how I have asked you to answer, and rules that I have set
- Identity: my name, location and languages
- Career: my role, team, company, tools and the people I work with
- Projects: ongoing work, with its decisions and deadlines
- Preferences: anything else that I like or want avoided

Write one short entry a line, in the first person and in my language, keeping my own words where you can.
Start each line with the date on which I said it, as [YYYY-MM-DD] - or [unknown] - if you have no date.
Leave out your own guesses, and anything about health, money, passwords or beliefs.
Put the whole list in one code block, and say afterwards whether it is complete.
"""
