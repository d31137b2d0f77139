run() { $EXEC erl -noshell -pa "$BEAMS" "$@"; }

run +S 4:4 +SP 50:25 +sbwt none +sbtu +A1 +K true +MBas aobf +zdbbl 2048 +Bd +c \
    -s emulator_flags main schedulers busy_limit
run +S1 +P 1024 +Q1024 +t 50000 -s emulator_flags main schedulers atoms ports processes
ERL_FULLSWEEP_AFTER=7 run +hms 987 +hmax 4000000 +hmaxk false +hmqd off_heap -s emulator_flags main heaps
run +S 4:4 +SDcpu 3:2 +SDio 5 -s emulator_flags main dirty_schedulers
run +pc unicode +W i -s emulator_flags main printing

export WORD=é
mkdir names undecodable
touch names/é undecodable/$'\351'
for flag in +fnl +fnu +fna; do run $flag -s emulator_flags main names -extra é; done
LC_ALL=C run +fna -s emulator_flags main names
for flag in +fnui +fnue; do run $flag -s emulator_flags main undecodable; done

for flags in +xyz '+S 2:3' '+S many' '+P 5' '+pc ebcdic' '+hms' '-env ONLY'; do
    read -ra words <<< "$flags"
    $EXEC erl -noshell -s init stop "${words[@]}" > /dev/null 2>&1
    echo "$flags: $?"
done
