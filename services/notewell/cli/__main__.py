from notewell.cli.main import app

app(prog_name="notewell")
