"""English forms that no stemmer joins. A question asks "what did I buy" of a message that says "I bought"."""

from notewell.shared.text.words import terms

# Forms that are as often another word ("left", "rose", "bit") are left out.
_FORMS = """begin began begun; break broke broken; bring brought; build built; buy bought; catch caught;
    child children kid; choose chose chosen; come came; draw drew drawn; drink drank; drive drove driven; eat ate eaten;
    fall fell fallen; feel felt; fight fought; find found; fly flew flown; forget forgot forgotten; get got gotten;
    give gave given; go went gone; grow grew grown; hear heard; hold held; keep kept; know knew known; lead led;
    lend lent; lose lost; make made; mean meant; meet met; pay paid; person people; ride rode ridden; run ran; say said;
    see saw seen; sell sold; send sent; sing sang sung; sleep slept; speak spoke spoken; spend spent;
    swim swam; take took taken; teach taught; tell told; think thought; throw threw thrown; understand understood;
    wear wore worn; win won; woman women; write wrote written"""

BASE_FORMS = {form: forms[0] for forms in map(terms, _FORMS.split(";")) for form in forms[1:]}
