"""Words too common to search by, casefolded and without accents.

Text is indexed without knowing its language, so one list serves them all. A word that carries meaning in English or is
a common name ("war", "son", "door", "hat", "dan", "may") is therefore left out, whatever it means elsewhere.
"""

_BY_LANGUAGE = {
    "en": """a about after again all also am an and any are as at be because been before being both but by can cannot
        could did do does doing during each for from had has have having he her here hers herself him himself his how i
        if in into is it its itself just me my myself no nor not of on or our ours ourselves shall she should so some
        such than that the their theirs them themselves then there these they this those through to too until us very
        was we were what when where which while who whom whose why will with would you your yours yourself
        actually anyway instead oh ok okay please rather really sorry""",
    "es": """al como con cual cuando de del donde el ella ellas ellos en es esa ese eso esta estan estas este esto estos
        estoy fue la las le les lo los mi mis muy nos nosotros nuestra nuestro o para pero por porque que quien se si
        somos su sus te tu tus un una unas uno unos y ya yo""",
    "de": """aber als auch auf aus bei bis das dass dem den der des die diese dieser dieses du ein eine einem einen
        einer eines er fur habe haben hier ich ihr ihre im ist mein meine meinem meinen meiner mich mir mit nach
        nicht noch oder sein seine sich sie sind uber um und uns unser unsere vom von wann welche wenn wer
        werden wie wir wird wo zu zum zur""",
    "fr": """au aux avec ce ces cet cette dans elle elles est et etait etre il ils je leur leurs lui ma mais mes moi ne
        notre nous ont ou pas pour quand quel quelle qui quoi sa sont suis sur une vos votre vous""",
    "pt": """ao aos com da dos e ela elas ele eles em essa esse estou foi isso isto meu meus minha minhas na nas nossa
        nosso onde pela pelo qual quando quem seu sou sua uma voce""",
    "it": """alla alle anche che chi ci dei degli della delle dello di gli ho mio nel nella noi non perche quale quello
        questa questo sono sul sulla""",
    "nl": """aan bij dat deze dit een haar heb hebben heeft het hij hoe ik jij maar mij mijn naar niet ons onze ook te
        uit van voor waar wanneer wat wij wordt ze zij zijn""",
    "ru": """а без бы был была были было в во вы где да для до его ее если же за и из или их к как когда кто ли мне мой
        моя мы на не но о об он она они от по с со так то ты у что это я""",
}

WORDS_BY_LANGUAGE = {language: frozenset(words.split()) for language, words in _BY_LANGUAGE.items()}
FUNCTION_WORDS = frozenset(word for words in WORDS_BY_LANGUAGE.values() for word in words)
