# Turns a verdict into workflow commands. $folder is where pmc ran, from the repository's top.

def data: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
def property: tostring | data | gsub(":"; "%3A") | gsub(","; "%2C");

# These would turn the text after them around.
def spelt:
    gsub("(?<mark>[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069])";
        .mark | explode[0] as $code
        | "\\u" + ([4096, 256, 16, 1] | map($code / . | floor % 16 | "0123456789abcdef"[.:. + 1]) | add));

def command($level; $properties):
    ($properties | to_entries | map("\(.key)=\(.value | property)") | join(",")) as $list
    | "::\($level) \($list)::\(spelt | data)";

# Null for a file outside the repository.
def from_top:
    if startswith("/") then null else
        reduce ($folder + . | split("/")[] | select(. != "" and . != ".")) as $name ([];
            if . == null or ($name == ".." and length == 0) then null
            elif $name == ".." then .[:-1]
            else . + [$name] end)
        | if . then join("/") else null end
    end;

def place:
    {file: (.file // "/" | from_top), line}
    | if .file then with_entries(select(.value)) else {} end;

def rounded: . * 100 | round / 100;

def sentence:
    "\(.path | join("/")), \(.event): " + (.reason // (
        (if .old then "\(.old.value | rounded) -> " else "" end)
        + "\(.new.value | rounded), over the limit \(.rule)"));

# One annotation for each guilty line, or if none is known, one for the finding.
def annotations:
    sentence as $sentence
    | [(.culprits // .functions // [])[] | select(.new > .old)
        | {place: place, text: (.text // "+\(.new - .old | rounded) in \(.function)")}] as $culprits
    | ($culprits | map(select(.place.file))) as $placed
    | if $placed == [] then [$sentence, $culprits[].text] | join("\n") | command("error"; {title: "pmc"})
      else $placed[] | .place as $place | "\(.text)\n\($sentence)" | command("error"; $place + {title: "pmc"})
      end;

(.obstacles[] | command("error"; {title: "pmc"})),
(.findings[] | select(.result == "regression" or .result == "unjudged") | annotations),
(.cautions[] | command("warning"; {title: "pmc"}))
