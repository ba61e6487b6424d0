"""The time words that dateparser's locale data lacks, as `symbols: phrase, phrase; ...`.

dateparser supplies months (M1 to M12), weekdays (W0 to W6), units, and "tomorrow" (D1) and its kin. "next" means in the
following calendar week, "coming" the nearest one ahead, and "past" a stretch that ends now. "?" marks a phrase that
only looks like a time.
"""

EXTRA = {
    "en": """next: next, following; coming: coming, upcoming; last: last, previous; past: past; this: this, current;
        in: in, within, during; later: later, from now, hence; ago: ago, earlier;
        by: by, until, till, due, no later than; before: before; after: after, from; since: since; on: on;
        at: at, @, around; the: the; of: of; and: and; end: end, last day; start: start, beginning;
        mid: mid, middle; am: am, a.m, a.m.; pm: pm, p.m, p.m., p; morning: morning, in the morning, first thing;
        afternoon: afternoon, in the afternoon; weekend: weekend; evening: evening, in the evening, night, at night;
        noon: noon, midday, lunchtime, lunch; midnight: midnight, mid night; D0 evening: tonight;
        D-1 evening: last night; D1: tmrw, tmr; oclock: o'clock, oclock, ish; halfpast: half past, half;
        quarterpast: quarter past, a quarter past; quarterto: quarter to, a quarter to; 30 minute: half an hour;
        90 minute: an hour and a half; 2 week: a fortnight; 2: a couple of, a couple; a: a, an; th: st, nd, rd, th;
        workday: business day, business days, working day, working days; quarter: quarter; hour: h; minute: m;
        end day: cob, close of business, close of play; end week: eow; end month: eom; next 2 week: week after next;
        W0: mon; W1: tue, tues; W2: wed, weds; W3: thu, thur, thurs; W4: fri; W5: on sat, by sat;
        W6: on sun, by sun;
        ?: may be, may have, may not, may need, good morning, good afternoon, good evening, good night, may i, may we;
        ZUTC: utc, gmt, z; ZAmerica/New_York: et, est, edt; ZAmerica/Chicago: ct, cdt; ZEurope/London: bst;
        ZAmerica/Los_Angeles: pt, pst, pdt; ZEurope/Berlin: cet, cest; ZAsia/Tokyo: jst; to: to;
        minute past: minutes after""",
    "es": """coming: proximo, proxima, que viene, siguiente; last: pasado, pasada, anterior;
        past: ultimo, ultima, ultimos, ultimas; this: este, esta; in: en, dentro de; later: despues, mas tarde;
        back: hace; by: para, hasta, antes de, antes del; since: desde; at: a las, a la, las;
        the: el, la, los, el dia; of: de, del; and: y; a: un, una; th: o, ro; end: fin, final, finales;
        start: principios, principio; mid: mediados; weekend: fin de semana; D2: pasado manana;
        morning: por la manana, de la manana, en la manana; D0 morning: esta manana; afternoon: tarde;
        evening: noche; noon: mediodia; midnight: medianoche; D-1 evening: anoche; andhalf: y media;
        andquarter: y cuarto; 30 minute: media hora; am: am, a.m., a. m.; pm: pm, p.m., p. m.; hour: h;
        quarter: trimestre; 1 th: primero; workday: dias habiles, dias laborables; _: a, al; at 1: a la una;
        after: despues de, despues del; minute: mins; minus: menos; minus 15: menos cuarto; 31: treinta y uno;
        W5: sab""",
    "de": """next: nachste, nachsten, nachster, nachstes; coming: kommende, kommenden, kommender;
        next 2: ubernachste, ubernachsten;
        last: letzte, letzten, letzter, letztes, vorige, vorigen, vergangene, vergangenen; weekend: wochenende;
        this: diese, diesen, dieser, dieses, diesem; in: in, im, innerhalb, innerhalb von, binnen; later: spater;
        back: vor; by: bis, spatestens; since: seit; on: am, zum; at: um, gegen; the: der, den, dem, die; of: des;
        and: und; a: ein, eine, einer, einem, einen; end: ende; start: anfang; mid: mitte; end month: monatsende;
        oclock: uhr; end day: feierabend; month: monats; day: tages; year: jahres; quarter: quartal, quartals;
        D0 morning: heute morgen; morning: fruh, vormittag, vormittags, morgens; afternoon: nachmittag, nachmittags;
        evening: abend, abends, nacht, nachts; noon: mittag, mittags, mittagszeit; midnight: mitternacht;
        halfto: halb; quarterpast: viertel nach; quarterto: viertel vor; 30 minute: einer halben stunde;
        workday: werktagen, arbeitstagen; ?: guten morgen, guten abend; after: nach""",
    "fr": """coming: prochain, prochaine; last: dernier, derniere, passe, passee; past: derniers, dernieres;
        this: ce, cet, cette; in: dans, en, sous; in by: d'ici; back: il y a; by: avant, pour, jusqu'a, jusqu'au;
        since: depuis; at: a, vers; the: le, la, les, l'; of: de, du; and: et; a: un, une; th: er; 1 th: premier;
        end: fin; start: debut; mid: mi; day: journee; weekend: week-end, weekend; quarter: trimestre; hour: h;
        morning: matin; afternoon: apres-midi; evening: soir; noon: midi; midnight: minuit; andhalf: et demie;
        andquarter: et quart; 30 minute: une demi-heure; workday: jours ouvres, jours ouvrables; minus: moins;
        minus 15: moins le quart; after: apres""",
    "pt": """coming: proximo, proxima, que vem; last: passado, passada; past: ultimo, ultima, ultimos, ultimas;
        this: este, esta, neste, nesta, deste, desta; in: em, daqui a, dentro de; back: ha; ago: atras;
        by: ate, antes de; since: desde; on: na, no; at: as; the: o, o dia; the day: dia; of: de, do, da; and: e;
        a: um, uma; 2: duas; end: fim, final; start: inicio; mid: meados; weekend: fim de semana;
        D2: depois de amanha; morning: manha; afternoon: tarde; evening: noite; noon: meio-dia;
        midnight: meia-noite; andhalf: e meia; hour: h; 30 minute: meia hora; quarter: trimestre;
        workday: dias uteis""",
    "it": """coming: prossimo, prossima; last: scorso, scorsa; past: ultimi, ultime; this: questo, questa; ago: fa;
        in: tra, fra, in, nel; in by: entro; by: per, prima di; at: alle, le, alle ore; the: il, la, lo, l'; and: e;
        of: di, del, della; a: un, una, un'; end: fine; start: inizio; mid: meta; weekend: fine settimana;
        day: giornata; D2: dopodomani; D0 evening: stasera; D0 morning: stamattina; D1 morning: domattina;
        morning: mattina, mattino; afternoon: pomeriggio; evening: sera; noon: mezzogiorno; midnight: mezzanotte;
        andhalf: e mezza, e mezzo; 30 minute: mezz'ora; quarter: trimestre; workday: giorni lavorativi; minus: meno;
        minus 15: meno un quarto""",
    "nl": """next: volgende, volgend; coming: komende, aanstaande; last: vorige, vorig; past: afgelopen;
        this: deze, dit; in: over, binnen, in; ago: geleden; by: voor, uiterlijk, tot; since: sinds; on: op;
        at: om, rond; the: de, het; of: van; and: en; a: een; th: e, ste; end: eind, einde; start: begin;
        mid: medio; weekend: weekend; morning: ochtend, 's ochtends, 's morgens; afternoon: middag, 's middags;
        evening: avond, 's avonds; D0 morning: vanochtend, vanmorgen; D0 afternoon: vanmiddag; D0 evening: vanavond;
        D1 morning: morgenvroeg; midnight: middernacht; halfto: half; quarterpast: kwart over;
        quarterto: kwart voor; 30 minute: een half uur; quarter: kwartaal; workday: werkdagen""",
    "zh": """next: 下, 下个; next 2: 下下, 下下个; last: 上, 上个; this: 这, 这个, 本; past: 过去, 最近; of: 的;
        dom: 日, 号; later: 后, 以后, 之后, 内, 以内, 之内; ago: 前, 以前, 之前; oclock: 点, 点钟, 时; andhalf: 半;
        30 minute: 半小时, 半个小时; day: 天; week: 周, 星期, 个星期, 礼拜; month: 个月; hour: 个小时; M: 月, 月份;
        morning: 上午, 早上; afternoon: 下午; evening: 晚上; noon: 中午; D0 evening: 今晚; D1 evening: 明晚;
        D1 morning: 明早; D1: 明日; D0: 今日; end: 底; end month: 月底, 月末; end year: 年底; end day: 下班;
        weekend: 周末; workday: 个工作日; this month: 这个月; afternoon 1 oclock: 下午一点; 1 oclock: 一点钟;
        ?: 一点, 十分, 一下, 马上""",
    "ja": """next 2 week: 再来週; past: 過去; of: の; dom: 日; later: 後, 以内; ago: 前; by: まで, までに;
        oclock: 時; M: 月; andhalf: 半; hour: 時間; day later: 日後, 日以内; day ago: 日前; day: 日間; week: 週間;
        month: か月, ヶ月, カ月; morning: 午前, 朝; afternoon: 午後; evening: 夜, 夕方; noon: 正午, 昼;
        D0 evening: 今夜, 今晩; D0: 本日, きょう; D1: あした, あす; D2: あさって; end: 末; end month: 月末;
        end year: 年末; weekend: 週末; workday: 営業日; this weekend: 今週末; next weekend: 来週末; W0: 月曜;
        W1: 火曜; W2: 水曜; W3: 木曜; W4: 金曜; W5: 土曜; W6: 日曜; ?: 十分, 一時的""",
}

# Counting from one.
NUMBERS = {
    "en": "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty",
    "es": "uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis veintisiete "
    "veintiocho veintinueve treinta",
    "de": "eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn siebzehn "
    "achtzehn neunzehn zwanzig",
    "fr": "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze",
    "pt": "um dois tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze",
    "it": "uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici",
    "nl": "een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien",
}
ENGLISH_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
ENGLISH_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
