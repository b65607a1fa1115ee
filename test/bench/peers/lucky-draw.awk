# What a shell user writes. It validates nothing. Usage: mawk -f lucky-draw.awk file
NF == 1 {
  if (++headers == 2) quicksort(1, count)
  next
}
headers == 1 {
  holder[$2] = $1
  sorted[++count] = $2 + 0
  held[$1] = held[$1] " " $2
  next
}
$1 == 3 { win($2); next }
$1 == 1 {
  x = $2 + 0
  low = 1
  high = count + 1
  while (low < high)
    if (sorted[mid = int((low + high) / 2)] < x) low = mid + 1
    else high = mid
  win(low > count ? "" : sorted[low] "")
  next
}
!($2 in held) { print "ERROR"; next }
{
  n = split(held[$2], own)
  line = ""
  for (i = 1; i <= n; i++) if (own[i] in won) line = line " " own[i]
  print substr(line, 2)
}

function win(ticket) {
  if (ticket in holder) { won[ticket]; print holder[ticket] }
  else print "ERROR"
}

# mawk has no sort of its own.
function quicksort(from, to,    i, j, pivot, swap) {
  while (from < to) {
    pivot = sorted[int((from + to) / 2)]
    i = from
    j = to
    while (i <= j) {
      while (sorted[i] < pivot) i++
      while (sorted[j] > pivot) j--
      if (i <= j) { swap = sorted[i]; sorted[i++] = sorted[j]; sorted[j--] = swap }
    }
    quicksort(from, j)
    from = i
  }
}
