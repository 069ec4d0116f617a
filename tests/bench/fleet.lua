-- A wrk script: heartbeats for a fleet, one agent after another.
-- Arguments: the interface, the number of agents, and optionally a header such as "Connection: close".

local BATCH = 1000

local function id(n) return string.format("agent-%07d", n) end

local function packet(n)
  return string.format(
    '{"agent_id":"%s","status":"healthy","consecutive_failures":0,' ..
    '"last_success":"2027-01-01T00:00:00Z","version":"1.4.2"}', id(n))
end

-- The same four facts as Pushgateway and VictoriaMetrics take them.
local PUSH = 'agent_info{status="healthy",version="1.4.2"} 1\n' ..
  "agent_consecutive_failures 0\nagent_last_success_timestamp_seconds 1798761600\n"

local BATCH_JOB = "# TYPE rows_copied gauge\nrows_copied 1200\n# TYPE duration_seconds gauge\n" ..
  "duration_seconds 31.5\n# TYPE finished_timestamp_seconds gauge\n" ..
  "finished_timestamp_seconds 1798761600\n"

local function batch(first, count, agents)
  local packets = {}
  for n = first, first + count - 1 do packets[#packets + 1] = packet(n % agents) end
  return "[" .. table.concat(packets, ",") .. "]"
end

local requests = {}
local sent = 0
local runs_since -- Set if `requests` holds only ids: each run needs an id of its own.

local function run(agent)
  return wrk.format("POST", "/api/heartbeats", nil, string.format(
    '{"agent_id":"%s","type":"run-finished","run_id":"%d-%d"}', agent, runs_since, sent))
end

function init(arguments)
  local interface, agents = arguments[1], tonumber(arguments[2])
  local name, value = string.match(arguments[3] or "", "^(.-): (.*)$")
  if name then wrk.headers[name] = value end
  for n = 0, agents - 1, interface == "batch" and BATCH or 1 do
    local request
    if interface == "single" then
      request = wrk.format("POST", "/api/heartbeats", nil, packet(n))
    elseif interface == "replica" then
      local fields = packet(n):gsub("}$", ',"instance":"pod-0","boot_id":"' .. id(n) .. '"}')
      request = wrk.format("POST", "/api/heartbeats", nil, fields)
    elseif interface == "batch" then
      request = wrk.format("POST", "/api/heartbeats", nil, batch(n, BATCH, agents))
    elseif interface == "run" then
      request, runs_since = id(n), os.time()
    elseif interface == "ping" then
      request = wrk.format("GET", "/ping/" .. id(n))
    elseif interface == "victoria" then
      local labels = '{agent="' .. id(n) .. '"'
      local lines = PUSH:gsub("agent_info{", "agent_info" .. labels .. ","):gsub("(s) ", "%1" .. labels .. "} ")
      request = wrk.format("POST", "/api/v1/import/prometheus", nil, lines)
    elseif interface == "push" then
      request = wrk.format("PUT", "/metrics/job/fleet/instance/" .. id(n), nil, BATCH_JOB)
    else
      assert(interface == "pushgateway", "unknown interface")
      request = wrk.format("PUT", "/metrics/job/fleet/agent/" .. id(n), nil, PUSH)
    end
    requests[#requests + 1] = request
  end
end

-- A prime stride, so that the order is not the one in which the agents were registered.
function request()
  sent = sent + 1
  local chosen = requests[(sent * 7919) % #requests + 1]
  return runs_since and run(chosen) or chosen
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"rate":%f,"p99":%f,"failed":%d}\n',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e6,
    errors.status + errors.connect + errors.read + errors.write + errors.timeout))
end
