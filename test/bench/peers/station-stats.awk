# What a shell user writes. It validates nothing. Usage: mawk -f station-stats.awk file
BEGIN { FS = ";" }
{
  tenths = $2 * 10
  if (!count[$1]++) min[$1] = max[$1] = tenths
  else if (tenths < min[$1]) min[$1] = tenths
  else if (tenths > max[$1]) max[$1] = tenths
  sum[$1] += tenths
}
function floor(x) { return int(x) > x ? int(x) - 1 : int(x) }
function decimal(tenths) { return tenths == 0 ? "0.0" : sprintf("%.1f", tenths / 10) }
END {
  sorted = "LC_ALL=C sort -t ';' -k 1,1 | tr ';' ="
  for (name in count) {
    mean = floor(sum[name] / count[name] + 0.5)
    print name ";" decimal(min[name]) "/" decimal(mean) "/" decimal(max[name]) | sorted
  }
  close(sorted)
}
