-- Goes after jobs.lua: which routers have members of a queue, and whose turn it is.
-- A script may use routers_of(id), save_router(...), lease_of(router), step_of(router) and fair_part(...).

-- By name: how many members it has, how many more jobs they want, its place in line (the lowest goes next), and since
-- when jobs have been left for it (0 if none).
local function routers_of(id)
  local routers, stored = {}, redis.call('HGETALL', queue_key(id, 'routers'))
  for i = 1, #stored, 2 do
    local members, wants, place, owed = string.match(stored[i + 1], '(%d+) (%d+) (%d+) (%d+)')
    routers[stored[i]] = {
      name = stored[i], members = tonumber(members), wants = tonumber(wants), place = tonumber(place),
      owed = tonumber(owed),
    }
  end
  return routers
end

local function save_router(id, router)
  if router.members == 0 then
    redis.call('HDEL', queue_key(id, 'routers'), router.name)
  else
    redis.call('HSET', queue_key(id, 'routers'), router.name,
      string.format('%d %d %d %d', router.members, router.wants, router.place, router.owed))
  end
end

-- Until when its members count.
local function lease_of(router)
  return tonumber(redis.call('ZSCORE', key('queue-routers'), router.name)) or 0
end

-- For so long, jobs are left for a router that does not fetch them.
local PATIENCE_MILLIS = 200

-- Each job moves a router back in line, the less the more members it has.
local function step_of(router)
  return math.floor(1000000 / router.members)
end

-- How many of the waiting jobs a router gets. The publisher's router hears of a job first, so first come, first served
-- would leave the members of the others idle.
local function fair_part(id, routers, own, wanted, waiting)
  local others, asked, first_place = {}, wanted, nil
  for _, router in pairs(routers) do
    if router ~= own and router.wants > 0 then
      if router.owed > 0 and now - router.owed >= PATIENCE_MILLIS then
        router.wants = 0
        save_router(id, router)
      else
        others[#others + 1], asked = router, asked + router.wants
        first_place = math.min(first_place or router.place, router.place)
      end
    end
  end
  if not first_place then
    own.place = 0
  elseif own.wants == 0 then
    own.place = first_place + step_of(own)
  end

  local part = math.min(wanted, waiting)
  -- With a long backlog there is enough for all, and working out the line would take long.
  if first_place and waiting < math.min(asked, 4000) then
    local line = {{router = own, place = own.place, wants = wanted}}
    for _, router in ipairs(others) do
      line[#line + 1] = {router = router, place = router.place, wants = router.wants}
    end
    for _ = 1, waiting do
      local first
      for _, one in ipairs(line) do
        local is_ahead = not first or one.place < first.place
          or (one.place == first.place and one.router.name < first.router.name)
        first = one.wants > 0 and is_ahead and one or first
      end
      first.place, first.wants = first.place + step_of(first.router), first.wants - 1
      if first.router ~= own and first.router.owed == 0 then
        first.router.owed = now
        save_router(id, first.router)
      end
    end
    part = wanted - line[1].wants
  end
  return part
end
