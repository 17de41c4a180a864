# Usage: run.jl FILE REPORT
# Runs one file of Julia's own tests, and goes on after an error. The report has "failed FILE:LINE"
# for each test that fails, and ends with "passed COUNT".
using Distributed, Random, Test

struct Tally <: Test.AbstractTestSet end
Tally(description; options...) = Tally()

const passes = Threads.Atomic{Int}(0)
const report = open(ARGS[2], "w")

Test.finish(tally::Tally) = tally
Test.record(::Tally, result) = result
Test.record(::Tally, result::Test.Pass) = (Threads.atomic_add!(passes, 1); result)

function note_failure(place, detail)
    println(report, "failed ", basename(string(place.file)), ":", place.line)
    flush(report)
    Core.println(Core.stderr, detail)
end

function Test.record(::Tally, result::Union{Test.Fail,Test.Error})
    note_failure(result.source, sprint(show, result))
    result
end

const path = ARGS[1]
cd(dirname(path))
Test.push_testset(Tally())
task_local_storage(:SOURCE_PATH, path)

module Subject
using Random, Test
end

let place = LineNumberNode(0)
    for part in Meta.parseall(read(path, String); filename=path).args
        part isa LineNumberNode && (place = part; continue)
        try
            Core.eval(Subject, Expr(:toplevel, place, part))
        catch error
            note_failure(place, "$place: " * sprint(showerror, error))
        end
    end
end
println(report, "passed ", passes[])
close(report)
